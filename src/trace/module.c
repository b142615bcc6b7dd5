#include "trace/module.h"

#include <errno.h>
#include <fnmatch.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/number.h"

/* Not "libmpi*", which would take a program's own libmpi_helpers.so. The last three carry the calls
 * that Python code makes to C. */
static const char *const mpi_libraries[] = {
    "libmpi.so*",   "libmpi_mpifh*",  "libmpi_usempi*", "libmpi_cxx*",  "libmpi_java*",    "libopen-pal*",
    "libopen-rte*", "libmca_common*", "mca_*.so",       "libmpich.so*", "libmpichfort*",   "libmpichcxx*",
    "libmpifort*",  "libmpicxx.so*",  "libffi*",        "_ctypes.*",    "_cffi_backend.*",
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_module *modules;
static const char *const *skip_globs;
static int skip_count;

static cs_module *add(const char *loaded_as, bool is_collshim)
{
    cs_module *module = calloc(1, sizeof *module);
    if (!module)
        return NULL;
    module->loaded_as = strdup(loaded_as);
    module->path = *loaded_as == '/' ? NULL : realpath(*loaded_as ? loaded_as : "/proc/self/exe", NULL);
    if (!module->path)
        module->path = strdup(*loaded_as ? loaded_as : program_invocation_name);
    if (!module->loaded_as || !module->path) {
        free(module->loaded_as);
        free(module->path);
        free(module);
        return NULL;
    }
    module->name = basename(*loaded_as ? module->loaded_as : module->path);
    module->hash = cs_hash_text(module->name);
    module->is_collshim = is_collshim;
    module->next = modules;
    modules = module;
    return module;
}

static bool holds(const struct dl_phdr_info *loaded, uintptr_t address)
{
    for (int i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && address - loaded->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static cs_module *record_of(const struct dl_phdr_info *loaded)
{
    pthread_mutex_lock(&lock);
    cs_module *module = modules;
    while (module && strcmp(module->loaded_as, loaded->dlpi_name) != 0)
        module = module->next;
    if (!module)
        module = add(loaded->dlpi_name, *loaded->dlpi_name && holds(loaded, (uintptr_t)&modules));
    pthread_mutex_unlock(&lock);
    return module;
}

static int note(struct dl_phdr_info *loaded, size_t size, void *unused)
{
    (void)size, (void)unused;
    record_of(loaded);
    return 0;
}

void cs_modules_start(const char *const *skip_frames, int count)
{
    skip_globs = skip_frames;
    skip_count = count;
    dl_iterate_phdr(note, NULL);
}

typedef struct {
    uintptr_t address;
    cs_module *module;
} search;

static int try_module(struct dl_phdr_info *loaded, size_t size, void *data)
{
    (void)size;
    search *wanted = data;
    if (!holds(loaded, wanted->address))
        return 0;
    wanted->module = record_of(loaded);
    wanted->address -= loaded->dlpi_addr;
    return 1;
}

cs_module *cs_module_at(const void *address, uint64_t *offset)
{
    search wanted = {(uintptr_t)address, NULL};
    dl_iterate_phdr(try_module, &wanted);
    *offset = wanted.address;
    return wanted.module;
}

static cs_module *find_noted(uint64_t hash)
{
    pthread_mutex_lock(&lock);
    cs_module *module = modules;
    while (module && module->hash != hash)
        module = module->next;
    pthread_mutex_unlock(&lock);
    return module;
}

cs_module *cs_module_find(uint64_t hash)
{
    if (!find_noted(hash))
        dl_iterate_phdr(note, NULL);
    return find_noted(hash);
}

void cs_module_adopt(const char *path)
{
    if (*path != '/' || cs_module_find(cs_hash_text(basename(path))))
        return;
    pthread_mutex_lock(&lock);
    add(path, false);
    pthread_mutex_unlock(&lock);
}

static bool matches_any(const char *const *globs, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (fnmatch(globs[i], name, 0) == 0)
            return true;
    return false;
}

bool cs_is_skipped(const char *name, const char *path)
{
    for (int i = 0; i < skip_count; i++)
        if (fnmatch(skip_globs[i], strchr(skip_globs[i], '/') ? path : name, 0) == 0)
            return true;
    return false;
}

cs_owner cs_module_owner(const cs_module *module)
{
    if (module->is_collshim || matches_any(mpi_libraries, CS_LENGTH(mpi_libraries), module->name) ||
        fnmatch("*/mpi4py/MPI.*", module->path, 0) == 0)
        return CS_OWNER_MPI;
    return module->is_tool || cs_is_skipped(module->name, module->path) ? CS_OWNER_SKIPPED : CS_OWNER_PROGRAM;
}
