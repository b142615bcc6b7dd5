#include "cli/report/find.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/report/value.h"

static char *join(const char *directory, const char *name)
{
    const size_t length = strlen(directory);
    return cs_formatted("%s%s%s", directory, length && directory[length - 1] == '/' ? "" : "/", name);
}

/* The paths of the entries that `wanted` accepts. NULL, with errno, where the directory cannot be read. */
static json_t *list(const char *directory, int (*wanted)(const struct dirent *))
{
    struct dirent **entries;
    const int count = scandir(directory, &entries, wanted, versionsort);
    if (count < 0)
        return NULL;
    json_t *paths = json_array();
    for (int index = 0; index < count; index++) {
        char *path = join(directory, entries[index]->d_name);
        json_array_append_new(paths, json_string_nocheck(path));
        free(path);
        free(entries[index]);
    }
    free(entries);
    return paths;
}

static int is_rank_file(const struct dirent *entry)
{
    return fnmatch("rank-[0-9]*.json", entry->d_name, 0) == 0;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

json_t *cs_find_rank_files(const char *run, const char *folder)
{
    char *directory = join(run, folder);
    json_t *paths = list(directory, is_rank_file);
    free(directory);
    return paths ? paths : json_array();
}

static bool has_rank_files(const char *directory, const char *folder)
{
    json_t *paths = cs_find_rank_files(directory, folder);
    const bool has_any = json_array_size(paths) > 0;
    json_decref(paths);
    return has_any;
}

/* Other tools write files of that name too. */
static bool has_summary(const char *directory)
{
    char *path = join(directory, "summary.json");
    json_t *summary = json_load_file(path, 0, NULL);
    const bool is_ours = cs_text_is(summary, "format", "collshim-summary");
    json_decref(summary);
    free(path);
    return is_ours;
}

static bool is_run(const char *directory)
{
    return has_rank_files(directory, "trace") || has_rank_files(directory, "findings") ||
           has_summary(directory);
}

/* `runs` maps each directory's device and inode to its path. */
static bool search(json_t *runs, const char *path, bool was_named)
{
    struct stat target, entry;
    if (stat(path, &target) != 0 || lstat(path, &entry) != 0 || !S_ISDIR(target.st_mode)) {
        if (!was_named)
            return true;
    } else if (is_run(path)) {
        char *key = cs_formatted("%ju %ju", (uintmax_t)target.st_dev, (uintmax_t)target.st_ino);
        if (!json_object_get(runs, key))
            json_object_set_new(runs, key, json_string_nocheck(path));
        free(key);
        return true;
    } else if (S_ISLNK(entry.st_mode) && !was_named) {
        return true;
    }
    json_t *children = list(path, is_visible);
    if (!children) {
        const int error = errno;
        cs_command_fail("%s %s: %s", error == ENOENT ? "no checked run in" : "cannot read the directory",
                        path, strerror(error));
        if (error == ENOENT)
            cs_command_fail("was the program run under collshim, and with this COLLSHIM_OUTPUT?");
        return false;
    }
    bool is_read = true;
    for (size_t index = 0; is_read && index < json_array_size(children); index++)
        is_read = search(runs, json_string_value(json_array_get(children, index)), false);
    json_decref(children);
    return is_read;
}

static double alike(const json_t *path)
{
    (void)path;
    return 0;
}

json_t *cs_find_runs(const char *const *paths, int count)
{
    json_t *runs = json_object();
    bool is_read = true;
    for (int index = 0; is_read && index < count; index++)
        is_read = search(runs, paths[index], true);
    json_t *found = is_read ? cs_heaviest_first(runs, alike) : NULL;
    json_decref(runs);
    return found;
}
