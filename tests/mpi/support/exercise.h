/* Any call that collshim has algorithms for, on ints, with its result verified. */
#ifndef TESTS_SUPPORT_EXERCISE_H
#define TESTS_SUPPORT_EXERCISE_H

#include "support/support.h"

typedef enum {
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    SCATTER,
    SCATTERV,
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK,
    CALL_COUNT,
    /* The one-block calls: blocking, and within one group. */
    BCAST = CALL_COUNT,
    GATHER,
    GATHERV,
    ALLGATHER,
    ALLGATHERV,
    REDUCE,
    ALLREDUCE,
    SCAN,
    EXSCAN,
    BARRIER,
    ALL_CALL_COUNT
} call_kind;

/* Ints per block: few enough to be eager, and enough for several chunks. */
enum { FEW = 3, MANY = 70001 };

typedef struct {
    call_kind kind;
    MPI_Comm comm;
    bool in_place;
    int rank, peers, root, count;
    int *send, *receive;
    size_t length; /* of each buffer, in ints */
    int counts[MAX_RANKS], displacements[MAX_RANKS];
    MPI_Datatype types[MAX_RANKS];
} exercise;

/* Every block has `count` ints; in a reduction between two groups, `count` for each remote rank. The root is
 * the last rank. The values depend on `kind` and `count`, so vary those to expose stale data. */
exercise *exercise_prepare(call_kind kind, MPI_Comm comm, int count, bool in_place);

void exercise_run(exercise *call);
void exercise_start(exercise *call, MPI_Request *request);

/* Frees `call`. */
void exercise_verify(exercise *call);

/* Prepares, runs and verifies. */
void exercise_one(call_kind kind, MPI_Comm comm, int count, bool in_place);

/* Those up to CALL_COUNT, and those from there on. */
void exercise_all(MPI_Comm comm, int count);
void exercise_one_block_calls(MPI_Comm comm, int count);

#endif
