/* A collective call as the program wrote it. Nothing here has been read through or validated. */
#ifndef CS_CALL_ARGUMENTS_H
#define CS_CALL_ARGUMENTS_H

#include <mpi.h>
#include <stdbool.h>

#include "base/kind.h"

/* The call's shape says which members hold arguments. */
typedef struct {
    const void *buffer;
    const int *counts;
    const int *displacements;
    const MPI_Datatype *types;
    MPI_Datatype type;
    int count;
} cs_side;

/* What a call on a file has besides. Its buffer stands in `send` or `receive`, and so do a view's etype and
 * filetype. */
typedef struct {
    MPI_File handle;
    MPI_Offset offset; /* or a view's displacement */
    const char *datarep;
    MPI_Info info;
    MPI_Status *status;
    MPI_Request *request;
} cs_file_arguments;

typedef struct {
    cs_kind kind;
    int root;
    MPI_Comm comm;
    MPI_Op op;
    cs_side send, receive; /* a broadcast's buffer, and a reduction's counts and type, stand in `receive` */
    const cs_file_arguments *file; /* or NULL; with it, `comm` is collshim's own for that file */
    bool is_past;       /* the call has returned: its arrays and stack are gone, and `comm` is a meeting of
                           collshim's */
    const void *caller; /* the wrapper's return address */
} cs_arguments;

/* Makes the call in the MPI library. For blocking collectives, collective file access and MPI_File_set_view.
 */
int cs_arguments_to_library(const cs_arguments *arguments);

#endif
