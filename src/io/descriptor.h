/* collshim's own descriptor for a file that the program has opened, and the system calls on it. */
#ifndef CS_IO_DESCRIPTOR_H
#define CS_IO_DESCRIPTOR_H

#include "call/access.h"

/* Once the library has opened, and perhaps created, the file. Sets the descriptor and block size, or an
 * obstacle. */
void cs_descriptor_open(cs_file *file, const char *path);

/* These return an errno, or 0. The library flushes only what it wrote itself. */
int cs_descriptor_sync(cs_file *file);
int cs_descriptor_close(cs_file *file);

/* Around writes to bytes [low, high), and never around an MPI call. The library fills holes by reading and
 * writing back under a lock, and would put old bytes over new ones; a shared lock keeps it out, and lets
 * collshim's ranks in. A file system without locks has no such writers. */
void cs_descriptor_guard(const cs_file *file, int64_t low, int64_t high, bool on);

/* Reads or writes, as the access does, through short transfers and signals. Returns the bytes moved: fewer at
 * the end of the file, or where it sets *error. */
int64_t cs_descriptor_transfer(cs_access *access, char *data, int64_t bytes, int64_t offset, int *error);

#endif
