#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* ROMIO reads "lustre:name" as a choice of driver and the file "name", while OMPIO opens "lustre:name". Any
 * other colon is part of the name, or has made the library's open fail. */
static bool names_driver(const char *path)
{
    static const char *const prefixes[] = {
        "daos:",  "gpfs:",    "ime:",    "lustre:", "nfs:", "panfs:", "pvfs:",
        "pvfs2:", "quobyte:", "testfs:", "ufs:",    "xfs:", "zoidfs:"};
    for (size_t i = 0; i < CS_LENGTH(prefixes); i++)
        if (strncasecmp(path, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static uint32_t obstacle_of(const char *path, struct stat *status)
{
    struct statfs system;
    if (names_driver(path) || stat(path, status) != 0 || !S_ISREG(status->st_mode) ||
        statfs(path, &system) != 0)
        return CS_NOT_POSIX;
    return system.f_type == NFS_SUPER_MAGIC ? CS_ON_NFS : 0;
}

/* The program may need nearly all the descriptors that it is allowed. */
enum { SHARE_OF_LIMIT = 16 };
static atomic_ulong descriptors;

static bool may_open_another(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && descriptors < limit.rlim_cur / SHARE_OF_LIMIT;
}

void cs_descriptor_open(cs_file *file, const char *path)
{
    struct stat status;
    file->obstacles |= obstacle_of(path, &status);
    if (file->obstacles)
        return;
    /* Reading is asked for even where the file is only written, since cs_descriptor_guard needs it. */
    if (may_open_another())
        file->descriptor = open(path, (file->mode & MPI_MODE_RDONLY ? O_RDONLY : O_RDWR) | O_CLOEXEC);
    file->block_bytes = status.st_blksize;
    if (file->descriptor < 0)
        file->obstacles |= CS_NOT_POSIX;
    else
        descriptors++;
}

void cs_descriptor_guard(const cs_file *file, int64_t low, int64_t high, bool on)
{
    struct flock range = {
        .l_type = on ? F_RDLCK : F_UNLCK, .l_whence = SEEK_SET, .l_start = low, .l_len = high - low};
    while (low < high && fcntl(file->descriptor, F_OFD_SETLKW, &range) != 0 && errno == EINTR)
        continue;
}

int cs_descriptor_sync(cs_file *file)
{
    while (file->written && fsync(file->descriptor) != 0)
        if (errno != EINTR)
            return errno;
    file->written = false;
    return 0;
}

int cs_descriptor_close(cs_file *file)
{
    const int error = file->descriptor >= 0 && close(file->descriptor) != 0 && errno != EINTR ? errno : 0;
    descriptors -= file->descriptor >= 0;
    file->descriptor = -1;
    file->written = false;
    file->obstacles |= CS_NOT_POSIX;
    return error;
}

int64_t cs_descriptor_transfer(cs_access *access, char *data, int64_t bytes, int64_t offset, int *error)
{
    cs_file *file = access->file;
    int64_t done = 0;
    file->written |= access->writes;
    while (done < bytes) {
        const size_t rest = (size_t)(bytes - done);
        const ssize_t moved = access->writes ? pwrite(file->descriptor, data + done, rest, offset + done)
                                             : pread(file->descriptor, data + done, rest, offset + done);
        access->system_calls++;
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved < 0 || (moved == 0 && access->writes))
            *error = moved < 0 ? errno : EIO;
        if (moved <= 0)
            break;
        done += moved;
    }
    return done;
}
