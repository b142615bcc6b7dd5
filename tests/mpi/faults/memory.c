/* Shared memory that the system refuses, and who may open it. The two exported functions stand before the C
 * library's. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "faults/faults.h"

#define EXPORTED __attribute__((visibility("default")))

static bool refuses_pages;

static bool is_refused(const char *what)
{
    const char *refused = getenv("REFUSED");
    return refused && strcmp(refused, what) == 0;
}

static bool leads_to(int descriptor, const char *part_of_name)
{
    char link[64], target[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, target, sizeof target - 1) > 0 && strstr(target, part_of_name);
}

EXPORTED int memfd_create(const char *name, unsigned flags)
{
    if (!is_refused("memfd") || strcmp(name, "collshim") != 0)
        return (int)syscall(SYS_memfd_create, name, flags);
    errno = ENOSYS;
    return -1;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED int posix_fallocate(int descriptor, off_t offset, off_t bytes)
{
    if ((refuses_pages || is_refused("pages")) && leads_to(descriptor, "memfd:collshim"))
        return ENOSPC;
    return fallocate(descriptor, 0, offset, bytes) == 0 ? 0 : errno;
}

/* On the last rank alone, which keeps what it has. */
void refuse_pages(void)
{
    refuses_pages = rank_in(MPI_COMM_WORLD) == size_of(MPI_COMM_WORLD) - 1;
    MPI_Comm comms[20];
    for (int index = 0; index < LENGTH(comms); index++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[index]);
        exercise_all(comms[index], index % 10 == 9 ? MANY : FEW);
    }
    for (int index = 0; index < LENGTH(comms); index++)
        MPI_Comm_free(&comms[index]);
}

/* Also: no program that the job starts inherits any of collshim's descriptors. */
void private_memory(void)
{
    int segments = 0;
    for (int descriptor = 0; descriptor < 1024; descriptor++) {
        if (leads_to(descriptor, "collshim-out/"))
            EXPECT(fcntl(descriptor, F_GETFD) & FD_CLOEXEC);
        if (!leads_to(descriptor, "memfd:collshim"))
            continue;
        struct stat status;
        EXPECT(fstat(descriptor, &status) == 0 && (fcntl(descriptor, F_GETFD) & FD_CLOEXEC));
        EXPECT(status.st_uid == geteuid() && (status.st_mode & ALLPERMS) == 0600 && status.st_nlink == 0);
        segments++;
    }
    EXPECT(segments == 1);
}
