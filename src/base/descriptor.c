#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { STANDARD = STDERR_FILENO + 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int reservations;
static bool has_placeholder[STANDARD];

/* An isolated thread calls the kernel directly: tools that wrap the C library's functions, such as Darshan or
 * a sanitizer, would take its numbers for the program's. */
static _Thread_local bool is_isolated;

static int open_number(const char *path, int flags, mode_t mode)
{
    return is_isolated ? (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_LARGEFILE, mode)
                       : open(path, flags, mode);
}

static int close_number(int number)
{
    return is_isolated ? (int)syscall(SYS_close, number) : close(number);
}

ssize_t cs_fd_read(const cs_fd *fd, void *bytes, size_t length)
{
    return is_isolated ? syscall(SYS_read, fd->number, bytes, length) : read(fd->number, bytes, length);
}

ssize_t cs_fd_write(const cs_fd *fd, const void *bytes, size_t length)
{
    return is_isolated ? syscall(SYS_write, fd->number, bytes, length) : write(fd->number, bytes, length);
}

void cs_fd_isolate_thread(void)
{
    /* Older headers lack both. The call has this number on all processors but Alpha and MIPS. */
    enum { CLOSE_RANGE = 436, UNSHARE = 2 };
    is_isolated = syscall(CLOSE_RANGE, 0U, ~0U, UNSHARE) == 0;
    for (int number = 0; is_isolated && number < STANDARD; number++)
        open_number("/", O_PATH, 0);
}

bool cs_fd_is_thread_isolated(void)
{
    return is_isolated;
}

static void fill_closed_numbers(void)
{
    for (int number = 0; number < STANDARD; number++) {
        if (fcntl(number, F_GETFD) >= 0)
            continue;
        const int placeholder = open("/", O_PATH | O_CLOEXEC);
        if (placeholder >= STANDARD) /* another thread has taken the number */
            close(placeholder);
        else if (placeholder >= 0)
            has_placeholder[placeholder] = true;
    }
}

static void remove_placeholders(void)
{
    for (int number = 0; number < STANDARD; number++) {
        const int flags = has_placeholder[number] ? fcntl(number, F_GETFL) : -1;
        if (flags >= 0 && (flags & O_PATH))
            close(number);
        has_placeholder[number] = false;
    }
}

void cs_fd_reserve_standard(void)
{
    if (is_isolated)
        return;
    const int error = errno;
    pthread_mutex_lock(&lock);
    reservations++;
    fill_closed_numbers();
    pthread_mutex_unlock(&lock);
    errno = error;
}

void cs_fd_release_standard(void)
{
    if (is_isolated)
        return;
    const int error = errno;
    pthread_mutex_lock(&lock);
    if (--reservations == 0)
        remove_placeholders();
    pthread_mutex_unlock(&lock);
    errno = error;
}

bool cs_fd_open(cs_fd *fd, const char *path, int flags, mode_t mode)
{
    cs_fd_reserve_standard();
    const int number = open_number(path, flags | O_CLOEXEC, mode);
    cs_fd_release_standard();
    return cs_fd_adopt(fd, number);
}

/* Not fstat, which on Lustre and NFS asks the servers for the size. */
static bool identify(int number, cs_fd *fd)
{
    struct statx status;
    if (statx(number, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &status) != 0)
        return false;
    *fd = (cs_fd){number, fcntl(number, F_GETSIG), makedev(status.stx_dev_major, status.stx_dev_minor),
                  status.stx_ino};
    return true;
}

/* The mark is the signal for O_ASYNC, which we never turn on. The kernel keeps it with the open file, and in
 * the program's it is 0. */
bool cs_fd_adopt(cs_fd *fd, int number)
{
    static atomic_uint adopted;
    *fd = (cs_fd){0};
    if (number < 0)
        return false;
    if (fcntl(number, F_GETSIG) == 0) /* a duplicate may share its open file with another */
        fcntl(number, F_SETSIG, 1 + (int)(adopted++ % (NSIG - 1)));
    if (number < STANDARD) /* another thread closed it during the reservation */
        errno = EBADF;
    else if (identify(number, fd))
        return true;
    const int error = errno;
    close_number(number);
    errno = error;
    return false;
}

int cs_fd_number(const cs_fd *fd)
{
    cs_fd now;
    if (fd->number >= STANDARD && identify(fd->number, &now) && now.mark == fd->mark &&
        now.device == fd->device && now.inode == fd->inode)
        return fd->number;
    errno = EBADF;
    return -1;
}

int cs_fd_close(cs_fd *fd)
{
    const int number = cs_fd_number(fd);
    *fd = (cs_fd){0};
    return number >= 0 && close_number(number) != 0 && errno != EINTR ? errno : 0;
}
