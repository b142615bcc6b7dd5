#include "io/library_fd.h"

#include <fcntl.h>
#include <mpi.h>
#include <stdatomic.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Each unknown descriptor that is examined takes a system call. */
enum { MOST_EXAMINED = 512, MOST_KNOWN = 65536 };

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

void cs_fd_snapshot_take(cs_fd_snapshot *snapshot)
{
    const int lowest = open("/", O_PATH | O_CLOEXEC);
    snapshot->count = 0;
    if (lowest < 0)
        return;
    snapshot->numbers[snapshot->count++] = lowest;
    for (int next = lowest;
         snapshot->count < CS_FD_SNAPSHOT_SIZE && (next = fcntl(lowest, F_DUPFD_CLOEXEC, next + 1)) >= 0;) {
        close(next);
        snapshot->numbers[snapshot->count++] = next;
    }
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

/* Whether no other unknown descriptor up to `last` refers to the file. False where there are too many. */
static bool is_only_one(int found, int last, const struct stat *file)
{
    int unknown = 0;
    for (int number = 0; number <= last; number++)
        if (!is_known(number) && ++unknown > MOST_EXAMINED)
            return false;
    for (int number = 0; number <= last; number++)
        if (number != found && !is_known(number) && refers_to(number, file))
            return false;
    return true;
}

cs_library_fd cs_library_fd_find(const cs_fd_snapshot *snapshot, const struct stat *file, int mode)
{
    for (int index = 0; index < snapshot->count; index++) {
        const int number = snapshot->numbers[index];
        if (is_known(number) || !cs_library_fd_serves(number, file, mode))
            continue;
        const bool is_certain = is_only_one(number, snapshot->numbers[snapshot->count - 1], file);
        if (is_certain && number < MOST_KNOWN)
            known[number] = true;
        return (cs_library_fd){number, is_certain};
    }
    return (cs_library_fd){-1, false};
}
