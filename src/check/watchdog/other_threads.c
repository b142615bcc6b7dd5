#include "check/watchdog/other_threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdalign.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "transport/topo/world.h"

enum { MOST_THREADS = 32 };

/* All of the process's but the calling one. */
typedef struct {
    int count; /* -1 where they cannot be listed, or are too many */
    long ids[MOST_THREADS];
} threads;

static threads of_library;

/* One read gives a consistent list, where several might miss a thread as another ends. */
static threads list_others(void)
{
    alignas(struct dirent64) char entries[2 * MOST_THREADS * 32];
    threads found = {-1, {0}};
    cs_fd directory;
    if (!cs_fd_open(&directory, "/proc/self/task", O_RDONLY | O_DIRECTORY, 0))
        return found;
    const ssize_t bytes = getdents64(directory.number, entries, sizeof entries);
    cs_fd_close(&directory);
    int count = 0;
    for (ssize_t at = 0; at < bytes;) {
        unsigned short length;
        memcpy(&length, entries + at + offsetof(struct dirent64, d_reclen), sizeof length);
        const long id = strtol(entries + at + offsetof(struct dirent64, d_name), NULL, 10);
        if (count == MOST_THREADS)
            return found;
        if (id > 0 && id != gettid())
            found.ids[count++] = id;
        at += length;
    }
    found.count = bytes > 0 ? count : -1;
    return found;
}

static bool is_of_library(long id)
{
    for (int index = 0; index < of_library.count; index++)
        if (of_library.ids[index] == id)
            return true;
    return false;
}

static bool is_of_collshim(long id)
{
    static const char prefix[] = "collshim-";
    char path[64], name[sizeof prefix] = "";
    snprintf(path, sizeof path, "/proc/self/task/%ld/comm", id);
    cs_fd file;
    if (!cs_fd_open(&file, path, O_RDONLY, 0))
        return false;
    cs_fd_read(&file, name, sizeof name - 1);
    cs_fd_close(&file);
    return strcmp(name, prefix) == 0;
}

/* A thread inherits its name, so that of a program called "collshim-..." tells nothing. */
static bool has_no_other_of_program(void)
{
    const threads others = list_others();
    const bool names_tell = others.count > 0 && !is_of_collshim(getpid());
    for (int index = 0; index < others.count; index++)
        if (!is_of_library(others.ids[index]) && !(names_tell && is_of_collshim(others.ids[index])))
            return false;
    return others.count >= 0;
}

bool cs_threads_before_init(void)
{
    return has_no_other_of_program();
}

/* Where the program had threads before, they may have started those that are new. */
void cs_threads_after_init(bool was_alone)
{
    if (was_alone)
        of_library = list_others();
}

bool cs_thread_is_alone(void)
{
    return !cs_threaded || has_no_other_of_program();
}
