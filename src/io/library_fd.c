#include "io/library_fd.h"

#include <fcntl.h>
#include <mpi.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/descriptor.h"

/* Each unknown descriptor that is examined takes a system call. */
enum { MOST_EXAMINED = 512, MOST_KNOWN = 65536, POLLED_AT_ONCE = 64 };

static atomic_bool known[MOST_KNOWN];

static bool is_known(int number)
{
    return number < MOST_KNOWN && known[number];
}

void cs_library_fd_forget(int number)
{
    if (number < MOST_KNOWN)
        known[number] = false;
}

/* The lowest free number from `number` on, or -1. Mostly that is `number`, which one system call shows. */
static int next_free(int any_open, int number)
{
    if (fcntl(number, F_GETFD) < 0)
        return number;
    const int duplicate = fcntl(any_open, F_DUPFD_CLOEXEC, number);
    if (duplicate >= 0)
        close(duplicate);
    return duplicate;
}

void cs_fd_snapshot_take(cs_fd_snapshot *snapshot)
{
    const int lowest = open("/", O_PATH | O_CLOEXEC);
    snapshot->count = 0;
    if (lowest < 0)
        return;
    snapshot->numbers[snapshot->count++] = lowest;
    for (int next = lowest;
         snapshot->count < CS_FD_SNAPSHOT_SIZE && (next = next_free(lowest, next + 1)) >= 0;)
        snapshot->numbers[snapshot->count++] = next;
    close(lowest);
}

/* Not fstat, which would ask a file server about each of the program's files. */
static bool refers_to(int number, const struct stat *file)
{
    struct statx status;
    return statx(number, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &status) == 0 &&
           status.stx_ino == file->st_ino &&
           makedev(status.stx_dev_major, status.stx_dev_minor) == file->st_dev;
}

static bool allows(int number, int mode)
{
    const int flags = fcntl(number, F_GETFL);
    const int needed = mode & MPI_MODE_RDONLY ? O_RDONLY : mode & MPI_MODE_WRONLY ? O_WRONLY : O_RDWR;
    return flags >= 0 && !(flags & (O_APPEND | O_DIRECT | O_PATH)) &&
           ((flags & O_ACCMODE) == needed || (flags & O_ACCMODE) == O_RDWR);
}

bool cs_library_fd_serves(int number, const struct stat *file, int mode)
{
    return refers_to(number, file) && allows(number, mode);
}

/* The numbers of all open descriptors are below it. 0 without /proc. */
static int table_size(void)
{
    static const char key[] = "\nFDSize:";
    char text[512] = "";
    cs_fd status;
    const bool is_read = cs_fd_open(&status, "/proc/self/status", O_RDONLY, 0) &&
                         cs_fd_read(&status, text, sizeof text - 1) > 0;
    cs_fd_close(&status);
    const char *line = is_read ? strstr(text, key) : NULL;
    return line ? (int)strtol(line + sizeof key - 1, NULL, 10) : 0;
}

/* Whether no other unknown descriptor refers to the file. False where there are too many. Other threads may
 * have used up the snapshot's numbers, so the library's may lie anywhere. One poll tells which of many
 * numbers are closed. */
static bool is_only_one(int found, const struct stat *file)
{
    const int size = table_size();
    for (int first = 0, examined = 0; first < size; first += POLLED_AT_ONCE) {
        struct pollfd batch[POLLED_AT_ONCE];
        nfds_t count = 0;
        for (int number = first; number < first + POLLED_AT_ONCE; number++)
            if (number != found && !is_known(number))
                batch[count++] = (struct pollfd){.fd = number};
        if (count)
            poll(batch, count, 0);
        for (const struct pollfd *each = batch; each < batch + count; each++)
            if (!(each->revents & POLLNVAL) && (++examined > MOST_EXAMINED || refers_to(each->fd, file)))
                return false;
    }
    return found < size;
}

cs_library_fd cs_library_fd_find(const cs_fd_snapshot *snapshot, const struct stat *file, int mode,
                                 bool may_be_deferred)
{
    for (int index = 0; index < snapshot->count; index++) {
        const int number = snapshot->numbers[index];
        if (is_known(number) || !cs_library_fd_serves(number, file, mode))
            continue;
        const bool is_certain = !may_be_deferred && is_only_one(number, file);
        if (is_certain && number < MOST_KNOWN)
            known[number] = true;
        return (cs_library_fd){number, is_certain};
    }
    return (cs_library_fd){-1, false};
}
