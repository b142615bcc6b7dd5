/* The descriptor through which collshim accesses a file that the program has opened, and the system calls on
 * it. It is the library's own, or a duplicate of that. */
#ifndef CS_IO_POSIX_H
#define CS_IO_POSIX_H

#include "call/access.h"
#include "io/library_fd.h"

/* Once the library has opened the file that `status` describes. Sets the descriptor, or an obstacle. */
void cs_posix_attach(cs_file *file, const cs_fd_snapshot *before_open, const struct stat *status);

/* Before the library closes the file. */
void cs_posix_detach(const cs_file *file);

/* Before each use that follows a return to the program, which may have closed a duplicate or reused its
 * number. That is an obstacle from then on. */
void cs_posix_verify(cs_file *file);

/* Closing any descriptor of a file drops the process's fcntl locks on it, so this comes after the library's
 * close, which has also reported any error. */
void cs_posix_close_duplicate(cs_fd *duplicate);

/* Returns an errno, or 0. The library may flush only what it wrote itself. */
int cs_posix_sync(cs_file *file);

/* Reads or writes, as the access does, through short transfers and signals. Returns the bytes moved: fewer at
 * the end of the file, or where it sets *error. */
int64_t cs_posix_transfer(cs_access *access, char *data, int64_t bytes, int64_t offset, int *error);

#endif
