#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"

static char directory[PATH_MAX];
static bool is_reading;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_directory(void)
{
    nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void enter_new_directory(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/collshim-fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    REQUIRE(mkdtemp(path) && realpath(path, directory) && chdir(directory) == 0);
    atexit(remove_directory);
    for (const char *const *name = input_names; *name; name++) {
        snprintf(path, sizeof path, "%.*s", (int)strcspn(*name, "/"), *name);
        REQUIRE(!strchr(*name, '/') || mkdir(path, 0700) == 0 || errno == EEXIST);
    }
}

static void write_member(const char *start, const char *end)
{
    for (const char *const *name = input_names; *name; name++) {
        char heading[NAME_MAX];
        const int length = snprintf(heading, sizeof heading, "== %s\n", *name);
        if (end - start < length || memcmp(start, heading, (size_t)length) != 0)
            continue;
        const int file = open(*name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
        REQUIRE(write(file, start + length, (size_t)(end - start - length)) == end - start - length);
        close(file);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!*directory)
        enter_new_directory();
    for (const char *const *name = input_names; *name; name++)
        unlink(*name);
    for (const char *start = (const char *)data, *end = start + size; start < end;) {
        const char *next = memmem(start, (size_t)(end - start), "\n== ", 4);
        next = next ? next + 1 : end;
        write_member(start, next);
        start = next;
    }
    is_reading = true;
    read_input(directory);
    is_reading = false;
    return 0;
}

/* An input may name any path, as a source file or in `extends`. The linker sends the readers' fopen here, so
 * that they see only the input's own files. */
FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode);

FILE *__wrap_fopen(const char *path, const char *mode)
{
    char real[PATH_MAX];
    if (!is_reading)
        return __real_fopen(path, mode);
    if (!realpath(path, real))
        return NULL;
    if (strncmp(real, directory, strlen(directory)) == 0)
        return __real_fopen(path, mode);
    errno = EACCES;
    return NULL;
}
