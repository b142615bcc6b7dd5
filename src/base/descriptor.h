/* Our file descriptors, in a table that belongs to the program. It may have closed 0, 1 or 2 and count on
 * getting them back, and it may close any of ours or dup2 over it. All of this is thread-safe. */
#ifndef CS_BASE_DESCRIPTOR_H
#define CS_BASE_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/types.h>

/* All zeros is no descriptor. */
typedef struct {
    int number;
    int mark; /* tells our open file from another of the same inode */
    dev_t device;
    ino_t inode;
} cs_fd;

/* Between these two, no new descriptor is 0, 1 or 2: those that are closed hold a placeholder, on which reads
 * and writes still fail with EBADF. For calls that make descriptors, a dependency's too. Pairs may nest, and
 * errno is kept. Moving a descriptor afterwards would not do, since a close drops the program's fcntl locks
 * on that file. */
void cs_fd_reserve_standard(void);
void cs_fd_release_standard(void);

/* open, with O_CLOEXEC, above 2. On failure, sets errno and leaves *fd as no descriptor. */
bool cs_fd_open(cs_fd *fd, const char *path, int flags, mode_t mode);

/* The same for a descriptor that was made under cs_fd_reserve_standard. A negative `number` fails, and keeps
 * errno. */
bool cs_fd_adopt(cs_fd *fd, int number);

/* The number if it still is our open file, else -1 with errno EBADF. Ask before each use that follows a
 * return to the program. Two system calls, which never go to a file server. */
int cs_fd_number(const cs_fd *fd);

/* Closes it if it is still ours, and leaves *fd as no descriptor. Returns close's errno, or 0. */
int cs_fd_close(cs_fd *fd);

/* read and write, for a descriptor that was opened or checked just now. */
ssize_t cs_fd_read(const cs_fd *fd, void *bytes, size_t length);
ssize_t cs_fd_write(const cs_fd *fd, const void *bytes, size_t length);

/* Gives a thread of ours an empty table of its own. Even a placeholder could otherwise take the number that
 * the program, running meanwhile, has just closed in order to open it again. The thread then shares no
 * descriptor with others, stderr included. Before Linux 5.9 this does nothing. */
void cs_fd_isolate_thread(void);
bool cs_fd_is_thread_isolated(void);

#endif
