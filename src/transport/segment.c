#include "transport/segment.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "base/real.h"
#include "transport/world.h"

char *cs_segment;

static struct {
    int descriptor;
    int64_t bytes;
    int64_t next, end; /* what is left of this rank's share */
    pthread_mutex_t lock;
} segment = {.descriptor = -1, .lock = PTHREAD_MUTEX_INITIALIZER};

/* How the node's first rank points the others to its file. */
typedef struct {
    pid_t process;
    int descriptor;
    dev_t device;
    ino_t inode;
} invitation;

static bool reserve(int64_t offset, int64_t bytes)
{
    int error;
    while ((error = posix_fallocate(segment.descriptor, offset, bytes)) == EINTR)
        continue;
    errno = error;
    return error == 0;
}

static bool create(int64_t common_bytes, invitation *invite)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)segment.bytes) {
        errno = EFBIG; /* ftruncate would say so with a fatal signal */
        return false;
    }
    struct stat status;
    segment.descriptor = memfd_create("collshim", MFD_CLOEXEC);
    if (segment.descriptor < 0 || fchmod(segment.descriptor, S_IRUSR | S_IWUSR) != 0 ||
        ftruncate(segment.descriptor, segment.bytes) != 0 || !reserve(0, common_bytes) ||
        fstat(segment.descriptor, &status) != 0)
        return false;
    *invite = (invitation){getpid(), segment.descriptor, status.st_dev, status.st_ino};
    return true;
}

static bool accept_invitation(const invitation *invite)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)invite->process, invite->descriptor);
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    /* In another PID namespace the same path names a stranger's file. */
    if (status.st_dev != invite->device || status.st_ino != invite->inode) {
        errno = ESRCH;
        return false;
    }
    segment.descriptor = open(path, O_RDWR | O_CLOEXEC);
    return segment.descriptor >= 0;
}

static bool map(void)
{
    void *start =
        mmap(NULL, (size_t)segment.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, segment.descriptor, 0);
    if (start == MAP_FAILED)
        return false;
    cs_segment = start;
    madvise(start, (size_t)segment.bytes, MADV_DONTFORK);
    madvise(start, (size_t)segment.bytes, MADV_DONTDUMP);
    return true;
}

void *cs_segment_start(int64_t common_bytes, int64_t share_bytes, const char **obstacle)
{
    *obstacle = NULL;
    if (share_bytes == 0)
        return NULL;
    common_bytes = cs_round_up(common_bytes, CS_SPOT_BYTES);
    int64_t addressable = ((int64_t)UINT32_MAX * CS_SPOT_BYTES - common_bytes) / cs_world.node_size;
    share_bytes = cs_min(share_bytes, addressable) / CS_SPOT_BYTES * CS_SPOT_BYTES;
    segment.bytes = common_bytes + share_bytes * cs_world.node_size;

    invitation invite = {0};
    bool first = cs_world.node_rank == 0;
    int error = first && !(create(common_bytes, &invite) && map()) ? errno : 0;
    cs_real.Bcast(&invite, sizeof invite, MPI_BYTE, 0, cs_world.node_comm);
    if (!first && invite.process && !(accept_invitation(&invite) && map()))
        error = errno;
    cs_real.Allreduce(MPI_IN_PLACE, &error, 1, MPI_INT, MPI_MAX, cs_world.node_comm);
    if (error) {
        *obstacle = strerror(error);
        cs_segment_stop();
        return NULL;
    }
    segment.next = common_bytes + share_bytes * cs_world.node_rank;
    segment.end = segment.next + share_bytes;
    return cs_segment;
}

void cs_segment_stop(void)
{
    if (cs_segment)
        munmap(cs_segment, (size_t)segment.bytes);
    if (segment.descriptor >= 0)
        close(segment.descriptor);
    cs_segment = NULL;
    segment.descriptor = -1;
    segment.next = segment.end = 0;
}

cs_spot cs_segment_take(int64_t bytes)
{
    bytes = cs_round_up(bytes, CS_SPOT_BYTES);
    cs_spot spot = 0;
    pthread_mutex_lock(&segment.lock);
    if (bytes <= segment.end - segment.next && reserve(segment.next, bytes)) {
        spot = (cs_spot)(segment.next / CS_SPOT_BYTES);
        segment.next += bytes;
    }
    pthread_mutex_unlock(&segment.lock);
    return spot;
}
