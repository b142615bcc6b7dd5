/* One random access to an open file, beside a serial model of that file. */
#ifndef TESTS_FILE_RANDOM_TRIAL_H
#define TESTS_FILE_RANDOM_TRIAL_H

#include "file/files.h"
#include "file/random/view.h"

typedef struct {
    MPI_Comm comm;
    MPI_File handle;
    char name[64];
    unsigned char *bytes; /* what the file should hold */
    size_t length;
    view_set views;
    MPI_Offset pointers[MAX_RANKS]; /* in etypes */
} modelled_file;

/* Collective, with the same dice on all ranks. Verifies the file, the buffer, the status and the pointer.
 * `name` is for failure messages. */
void try_access(modelled_file *file, dice shared, const char *name);

#endif
