/* The two sides that are compared, the MPI library and collshim, both in this process. */
#ifndef CS_CLI_BENCH_SIDES_H
#define CS_CLI_BENCH_SIDES_H

#include <stdbool.h>

#include "base/real.h"

enum { CS_LIBRARY, CS_COLLSHIM, CS_SIDES };

typedef struct {
    cs_real_calls calls[CS_SIDES];
    /* The library's own, so that the benchmark's bookkeeping is neither checked nor traced. */
    __typeof__(PMPI_Barrier) *barrier;
    __typeof__(PMPI_Allreduce) *allreduce;
    MPI_Comm timed_ranks; /* the ranks that are timed together; at first the world */
    MPI_Comm comm;        /* for the timed calls: `timed_ranks`, or this rank's part of them */
} cs_sides;

/* collshim's side is whatever this process calls MPI_X, or with `self` the library again. Needs no MPI_Init.
 * False where the MPI library is not a shared object. */
bool cs_sides_find(cs_sides *sides, bool self);

/* Whether collshim is loaded ahead of the MPI library. */
bool cs_sides_have_collshim(const cs_sides *sides);

/* Replaces each of `values` by its greatest over `timed_ranks`. */
void cs_sides_maximum(const cs_sides *sides, double *values, int count);

#endif
