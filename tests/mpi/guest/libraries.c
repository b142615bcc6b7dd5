/* Plugins are files with a function `run`, which the variables PLUGIN and OTHER_PLUGIN name. */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "guest/guest.h"

enum { PLUGINS = 150 };

int count_mappings(const char *text)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    EXPECT(maps);
    int count = 0;
    for (char line[4096]; fgets(line, sizeof line, maps);)
        count += strstr(line, text) != NULL;
    fclose(maps);
    return count;
}

static int print_library(struct dl_phdr_info *loaded, size_t size, void *unused)
{
    (void)size, (void)unused;
    printf("library %s\n", basename(loaded->dlpi_name));
    return 0;
}

void step_list_libraries(void)
{
    dl_iterate_phdr(print_library, NULL);
}

/* As cp does it: a file that is there keeps its inode. */
static const char *copy_plugin(const char *variable, int number)
{
    static char name[64];
    snprintf(name, sizeof name, "./rank-%d-kernel-%d.so", rank_in(MPI_COMM_WORLD), number);
    const int from = open(setting(variable), O_RDONLY), to = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0755);
    EXPECT(sendfile(to, from, NULL, 1 << 30) > 0 && close(from) == 0 && close(to) == 0);
    return name;
}

static void *load_and_run(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    if (!plugin)
        fail("%s", dlerror());
    int (*run)(void) = NULL;
    *(void **)&run = dlsym(plugin, "run");
    EXPECT(run && run() == 0); /* site: plugin's caller */
    return plugin;
}

void step_plugin(void)
{
    load_and_run(setting("PLUGIN"));
}

void step_rebuilt_plugins(void)
{
    for (int build = 0; build < 2; build++) {
        void *plugin = load_and_run(copy_plugin(build ? "OTHER_PLUGIN" : "PLUGIN", 0));
        if (build == 0 && *setting("AWAIT_TRACE"))
            step_await_trace();
        EXPECT(dlclose(plugin) == 0 && count_mappings("-kernel-") == 0);
    }
}

void step_unloaded_plugins(void)
{
    for (int number = 0; number < PLUGINS; number++)
        EXPECT(dlclose(load_and_run(copy_plugin("PLUGIN", number))) == 0);
    step_await_trace();
    EXPECT(count_descriptors("-kernel-") == 0 && count_mappings("-kernel-") == 0);
}

void step_loaded_plugins(void)
{
    for (int number = 0; number < PLUGINS; number++)
        load_and_run(copy_plugin("PLUGIN", number));
    const int mappings = count_mappings("-kernel-");
    step_await_trace();
    EXPECT(count_descriptors("-kernel-") == 0 && count_mappings("-kernel-") <= mappings);
}

/* At its first use this sets the lowest keys that are free, and later it finds them unchanged. */
void step_thread_keys(void)
{
    static pthread_key_t keys[8];
    static bool are_set;
    for (int i = 0; i < LENGTH(keys); i++) {
        if (!are_set)
            EXPECT(pthread_key_create(&keys[i], NULL) == 0 && pthread_setspecific(keys[i], &keys[i]) == 0);
        EXPECT(pthread_getspecific(keys[i]) == &keys[i]);
    }
    are_set = true;
}
