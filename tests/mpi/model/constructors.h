/* MPI's type constructors with random arguments. Each lays out `copies` of `child` without overlap. */
#ifndef TESTS_MODEL_CONSTRUCTORS_H
#define TESTS_MODEL_CONSTRUCTORS_H

#include "model/dice.h"
#include "model/typemap.h"

/* `child` stays the caller's. Its extent must be at least the span of its data. */
typedef typemap constructor(dice *source, const typemap *child, int copies);

constructor roll_contiguous, roll_vector, roll_hvector, roll_indexed, roll_hindexed, roll_indexed_block,
    roll_hindexed_block, roll_transposed, roll_subarray, roll_darray;

/* Frees `child`. */
typemap resize(typemap *child, MPI_Aint lower_bound, MPI_Aint extent);

#endif
