/* The program's own files are own-PID-NUMBER. write_lines adds one line to each. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest/guest.h"

enum { MAX_NUMBER = 256 };

static bool is_own[MAX_NUMBER];

static const char *name_for(int number)
{
    static char name[64];
    snprintf(name, sizeof name, "own-%d-%d", (int)getpid(), number);
    is_own[number] = true;
    return name;
}

static int open_for(int number)
{
    return open(name_for(number), O_RDWR | O_CREAT | O_APPEND, 0644);
}

/* "" where the number is closed. */
static const char *target_of(int number)
{
    static char target[4096];
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", number);
    const ssize_t length = readlink(link, target, sizeof target - 1);
    target[length < 0 ? 0 : length] = '\0';
    return target;
}

int count_descriptors(const char *text)
{
    DIR *listing = opendir("/proc/self/fd");
    EXPECT(listing);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += *entry->d_name != '.' && strstr(target_of((int)parse_number(entry->d_name)), text);
    closedir(listing);
    return count;
}

void step_close_standard(void)
{
    for (int number = 0; number < 3; number++)
        close(number);
}

/* MPI_Init may have taken some of them for the library. */
void step_expect_standard_closed(void)
{
    for (int number = 0; number < 3; number++)
        EXPECT(!strstr(target_of(number), "collshim") && strcmp(target_of(number), "/") != 0);
}

void step_open_standard(void)
{
    for (int number = 0; number < 3; number++)
        EXPECT(open_for(number) == number);
}

void step_reopen_stderr(void)
{
    EXPECT(freopen(name_for(STDERR_FILENO), "a", stderr) && fileno(stderr) == STDERR_FILENO);
}

/* The shared memory's, and a duplicate of stderr. */
static bool is_collshims(int number)
{
    char errors[4096];
    snprintf(errors, sizeof errors, "%s", target_of(STDERR_FILENO));
    return strstr(target_of(number), "collshim") ||
           (strcmp(target_of(number), errors) == 0 && fcntl(number, F_GETFD) == FD_CLOEXEC);
}

void step_take_over_descriptors(void)
{
    for (int number = 3; number < MAX_NUMBER; number++)
        if (is_collshims(number)) {
            const int file = open_for(number);
            EXPECT(dup3(file, number, O_CLOEXEC) == number && close(file) == 0);
        }
}

void step_expect_no_descriptors(void)
{
    for (int number = 3; number < MAX_NUMBER; number++)
        EXPECT(!is_collshims(number));
}

void step_write_lines(void)
{
    for (int number = 0; number < MAX_NUMBER; number++)
        EXPECT(!is_own[number] || write(number, "line\n", 5) == 5);
}

/* The lowest free number is the program's at every moment, also while collshim's thread opens files. */
void step_reopen_until_traced(void)
{
    const long before = trace_bytes();
    MPI_Barrier(MPI_COMM_SELF);
    while (trace_bytes() == before)
        EXPECT(close(STDOUT_FILENO) == 0 && open_for(STDOUT_FILENO) == STDOUT_FILENO);
}
