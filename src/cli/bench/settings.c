#include "cli/bench/settings.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "cli/command.h"

enum { MOST_SECONDS = 3600 };

static const struct option options[] = {
    {"group", required_argument, NULL, 'g'},   {"case", required_argument, NULL, 'c'},
    {"seconds", required_argument, NULL, 's'}, {"memory", required_argument, NULL, 'm'},
    {"io-dir", required_argument, NULL, 'd'},  {"json", no_argument, NULL, 'j'},
    {"self", no_argument, NULL, 'S'},          {"list", no_argument, NULL, 'l'},
    {"help", no_argument, NULL, 'h'},          {0},
};

static bool matches_any(const cs_names *globs, const char *name)
{
    for (int i = 0; i < globs->count; i++)
        if (fnmatch(globs->names[i], name, 0) == 0)
            return true;
    return globs->count == 0;
}

bool cs_bench_next_case(const cs_bench_settings *settings, int *index, cs_bench_case *found)
{
    while (cs_bench_case_at((*index)++, found))
        if (matches_any(&settings->groups, found->group) && matches_any(&settings->globs, found->name))
            return true;
    return false;
}

int cs_bench_case_count(const cs_bench_settings *settings)
{
    int count = 0;
    cs_bench_case found;
    for (int index = 0; cs_bench_next_case(settings, &index, &found);)
        count++;
    return count;
}

static int add_group(cs_bench_settings *settings, const char *name, size_t length)
{
    char typed[80];
    snprintf(typed, sizeof typed, "%.*s", (int)length, name);
    cs_names valid = {0};
    cs_bench_case found;
    for (int index = 0; cs_bench_case_at(index, &found); index++) {
        if (strcmp(typed, found.group) == 0) {
            cs_names_add(&settings->groups, found.group);
            return 0;
        }
        cs_names_add(&valid, found.group);
    }
    return cs_command_unknown(&cs_command_bench, "group", typed, &valid);
}

static int add_groups(cs_bench_settings *settings, const char *list)
{
    for (;; list++) {
        size_t length = strcspn(list, ",");
        int status = add_group(settings, list, length);
        list += length;
        if (status != 0 || !*list)
            return status;
    }
}

static int read_option(void *into, int option, const char *typed)
{
    (void)typed;
    cs_bench_settings *settings = into;
    switch (option) {
    case 'g':
        return add_groups(settings, optarg);
    case 'c':
        cs_names_add(&settings->globs, optarg);
        return 0;
    case 's':
        return cs_command_read_number(&cs_command_bench, "--seconds", optarg, MOST_SECONDS,
                                      &settings->seconds);
    case 'm':
        return cs_command_read_memory(&cs_command_bench, optarg, &settings->memory_bytes);
    case 'd':
        settings->io_directory = optarg;
        return 0;
    case 'j':
        settings->json = true;
        return 0;
    case 'S':
        settings->self = true;
        return 0;
    case 'l':
        settings->list = true;
        return 0;
    default:
        settings->help = true;
        return 0;
    }
}

/* Each glob must select something, or a mistyped one would silently shrink the run. */
static int check_globs(const cs_bench_settings *settings)
{
    for (int i = 0; i < settings->globs.count; i++) {
        cs_bench_settings alone = {.groups = settings->groups, .globs = {{settings->globs.names[i]}, 1}};
        if (cs_bench_case_count(&alone) == 0)
            return cs_command_misused(&cs_command_bench, "no case matches \"%s\"; --list shows their names",
                                      settings->globs.names[i]);
    }
    return 0;
}

static bool needs_files(const cs_bench_settings *settings)
{
    cs_bench_case found;
    for (int index = 0; cs_bench_next_case(settings, &index, &found);)
        if (found.workload->file)
            return !settings->list && !settings->help;
    return false;
}

/* Now, and not once all the other groups have run. */
static int check_directory(const char *path)
{
    struct stat facts;
    int error = stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode) ? ENOTDIR : 0;
    if (!error && access(path, W_OK | X_OK) != 0)
        error = errno;
    if (!error)
        return 0;
    return cs_command_misused(&cs_command_bench,
                              "cannot make files in \"%s\": %s; name another directory with --io-dir", path,
                              strerror(error));
}

int cs_bench_settings_read(cs_bench_settings *settings, int argc, char **argv)
{
    *settings =
        (cs_bench_settings){.seconds = 1, .memory_bytes = CS_DEFAULT_MEMORY_BYTES, .io_directory = "."};
    int status =
        cs_command_read_options(&cs_command_bench, argc, argv, "+:h", options, read_option, settings);
    if (status == 0)
        status = check_globs(settings);
    return status == 0 && needs_files(settings) ? check_directory(settings->io_directory) : status;
}
