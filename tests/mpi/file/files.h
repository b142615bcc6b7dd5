/* What the programs that test file access share. A file's content is judged through POSIX, never MPI. */
#ifndef TESTS_FILE_FILES_H
#define TESTS_FILE_FILES_H

#include "support/support.h"

#define RANK rank_in(MPI_COMM_WORLD)
#define RANKS size_of(MPI_COMM_WORLD)

/* File calls return their errors by default, so each needs looking at. */
#define SUCCEEDS(call) expect_success(call, #call, __FILE__, __LINE__)
void expect_success(int code, const char *call, const char *source, int line);

int class_of(int code);

/* Replaces the file's content. */
void put_file(const char *name, const void *bytes, size_t length);

/* The whole file, for free(). */
void *get_file(const char *name, size_t *length);

/* Fails at the first byte that differs, or where the length does. */
void expect_file(const char *name, const void *expected, size_t length);

/* These two are collective over the world. create_file opens an empty file for reading and writing. */
MPI_File open_file(const char *name, int mode);
MPI_File create_file(const char *name);

/* Returns once all ranks of the world have closed their file. */
void close_file(MPI_File *file);

typedef enum { READ, WRITE } direction;

/* An odd form takes an explicit offset; an even one uses the individual pointer. */
typedef enum { ALL, AT_ALL, SPLIT, SPLIT_AT, NONBLOCKING, NONBLOCKING_AT, INDEPENDENT, INDEPENDENT_AT } form;

static inline bool takes_offset(form how)
{
    return how % 2;
}

/* One whole access: begin and end, or start and wait. Returns the first error. */
int access_file(MPI_File file, direction way, form how, MPI_Offset offset, void *memory, int count,
                MPI_Datatype type, MPI_Status *status);

/* A status that says 12345 bytes, to expose a call that leaves it alone. */
MPI_Status stale_status(void);

void expect_moved(const MPI_Status *status, MPI_Count bytes);
void expect_position(MPI_File file, MPI_Offset etypes);

MPI_Datatype committed(MPI_Datatype type);

/* `run` of `element`, with the extent of `period` of them. Committed. */
MPI_Datatype spaced(int run, int period, MPI_Datatype element);

#endif
