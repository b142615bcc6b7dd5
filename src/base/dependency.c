#include "base/dependency.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"

static Lmid_t namespace = LM_ID_BASE;
static __typeof__(uselocale) *use_locale;

/* Each further arena would reserve 64 MiB, and a threshold that is not set rises until big blocks are kept.
 */
static void limit_heap(void *libc)
{
    __typeof__(mallopt) *set = NULL;
    *(void **)&set = dlsym(libc, "mallopt");
    set(M_ARENA_MAX, 1);
    set(M_MMAP_THRESHOLD, 128 * CS_KIB);
}

/* Its `environ` is a copy of the program's pointer, which the program's next setenv may free. */
static void forget_environment(void *libc)
{
    __typeof__(clearenv) *clear = NULL;
    *(void **)&clear = dlsym(libc, "clearenv");
    clear();
}

/* Both C libraries would hand out the same keys, for the same slots of each thread. So this one gets none. */
static void use_up_thread_keys(void)
{
    void *threads = dlmopen(namespace, LIBPTHREAD_SO, RTLD_NOW);
    __typeof__(pthread_key_create) *create = NULL;
    *(void **)&create = threads ? dlsym(threads, "pthread_key_create") : NULL;
    for (pthread_key_t key; create && create(&key, NULL) == 0;)
        continue;
}

/* The C library must be the one that belongs to the running loader, whatever a search would find. */
static void create_namespace(void)
{
    void *running = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *file = NULL;
    void *libc = running && dlinfo(running, RTLD_DI_LINKMAP, &file) == 0
                     ? dlmopen(LM_ID_NEWLM, file->l_name, RTLD_NOW)
                     : NULL;
    if (!libc || dlinfo(libc, RTLD_DI_LMID, &namespace) != 0) {
        dlerror(); /* the program must not find this failure there */
        return;
    }
    limit_heap(libc);
    forget_environment(libc);
    use_up_thread_keys();
    *(void **)&use_locale = dlsym(libc, "uselocale");
}

/* A new thread has the tables of ctype.h only in the C library that created it. uselocale sets them. */
void cs_dependencies_prepare_thread(void)
{
    static _Thread_local bool is_prepared;
    if (!is_prepared && use_locale)
        is_prepared = use_locale(LC_GLOBAL_LOCALE) != NULL;
}

bool cs_dependencies_are_private(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_namespace);
    return namespace != LM_ID_BASE;
}

void *cs_dependency_open(const char *path)
{
    const Lmid_t where = cs_dependencies_are_private() ? namespace : LM_ID_BASE;
    void *library = dlmopen(where, path, RTLD_NOW | RTLD_LOCAL);
    return library ? library : dlmopen(where, basename(path), RTLD_NOW | RTLD_LOCAL);
}
