/* A lattice is a run of bytes repeated by nested loops. As a set of addresses, it needs no order. */
#ifndef CS_DATATYPE_LATTICE_H
#define CS_DATATYPE_LATTICE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/number.h"
#include "datatype/clash.h"

enum { CS_LATTICE_AXES = 8 };

typedef struct {
    int64_t count, stride;
} cs_lattice_axis;

typedef struct {
    int64_t start, width;
    int64_t owner;
    int rank; /* the number of axes */
    cs_lattice_axis axes[CS_LATTICE_AXES];
    int64_t span[CS_LATTICE_AXES + 1]; /* the span of the run under the first so many axes */
} cs_lattice;

/* Makes the strides positive and ascending, merges what continues without a gap, and fills in `span`. The
 * functions below need this. Returns whether it dropped an axis of stride 0. */
bool cs_lattice_normalise(cs_lattice *lattice);

/* Exact tests that count *steps_left down, and give up at 0. They set *address to a shared byte. */
cs_overlap cs_lattices_meet(const cs_lattice *a, const cs_lattice *b, int64_t *steps_left, int64_t *address);
cs_overlap cs_lattice_meets_itself(const cs_lattice *lattice, int64_t *steps_left, int64_t *address);

#endif
