/* A collective call as the program wrote it. Nothing here has been read through or validated. */
#ifndef CS_CALL_ARGUMENTS_H
#define CS_CALL_ARGUMENTS_H

#include <mpi.h>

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

typedef struct {
    cs_kind kind;
    int root;
    MPI_Comm comm;
    MPI_Op op;
    cs_side send, receive; /* a reduction's counts and type stand in `receive` */
    const void *caller;    /* the wrapper's return address */
} cs_arguments;

/* Makes the call in the MPI library. Only for kinds whose shape has data. */
int cs_arguments_to_library(const cs_arguments *arguments);

#endif
