#include "io/library_fd.h"

#include <fcntl.h>
#include <mpi.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* The library may make a few other descriptors first, such as sockets. */
enum { FREE_NUMBERS = 16 };

void cs_fd_snapshot_take(cs_fd_snapshot *snapshot)
{
    const int lowest_free = open("/", O_PATH | O_CLOEXEC);
    if (lowest_free >= 0)
        close(lowest_free);
    snapshot->first = lowest_free + FREE_NUMBERS > CS_FD_SNAPSHOT_SIZE ? lowest_free : 0;
    snapshot->count = 0;
    for (int unused = 0; unused < FREE_NUMBERS && snapshot->count < CS_FD_SNAPSHOT_SIZE; snapshot->count++) {
        snapshot->was_open[snapshot->count] = fcntl(snapshot->first + snapshot->count, F_GETFD) >= 0;
        unused += !snapshot->was_open[snapshot->count];
    }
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

cs_library_fd cs_library_fd_find(const cs_fd_snapshot *snapshot, const struct stat *file, int mode)
{
    int found = -1, on_file = 0;
    for (int index = 0; index < snapshot->count; index++) {
        const int number = snapshot->first + index;
        if (!refers_to(number, file))
            continue;
        on_file++;
        if (found < 0 && !snapshot->was_open[index] && allows(number, mode))
            found = number;
    }
    return (cs_library_fd){found, snapshot->first == 0 && on_file == 1};
}
