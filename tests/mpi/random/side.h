/* The send or the receive arguments of a call that moves blocks. */
#ifndef TESTS_RANDOM_SIDE_H
#define TESTS_RANDOM_SIDE_H

#include "model/buffer.h"
#include "model/record.h"
#include "support/support.h"

/* As in Alltoall, Alltoallv and Alltoallw. */
typedef enum { IN_A_ROW, AT_EXTENTS, AT_BYTES } placement;

typedef enum { PREDEFINED, FORWARDS, ALSO_BACKWARDS } layouts;

typedef struct {
    int peers;
    int counts[MAX_RANKS], displacements[MAX_RANKS];
    MPI_Datatype handles[MAX_RANKS];
    block blocks[MAX_RANKS];
    buffer memory;
    typemap types[MAX_RANKS];
    int type_count;
} side;

/* Blocks of `records[peer]` records, all multiples of `grain`, in random layouts and places. */
side *roll_side(dice *source, const record *fields, int grain, const int *records, int peers, placement how,
                layouts allowed);

/* The block for `peer` holds, or is expected to hold, the bytes that these dice give. */
void side_fill(side *arguments, int peer, dice contents);
void side_expect(side *arguments, int peer, dice contents);

/* Compares every byte, and the counts. Frees the side. */
void side_verify(side *arguments, const char *name);

#endif
