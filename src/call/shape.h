/* The shape of each kind of call: who sends to whom, and how its arguments lay out the blocks. */
#ifndef CS_CALL_SHAPE_H
#define CS_CALL_SHAPE_H

#include "base/code.h"
#include "base/kind.h"

typedef enum {
    CS_NO_DATA,        /* only its place in the order of calls is checked */
    CS_EXCHANGE,       /* everyone to everyone */
    CS_SCATTER,        /* the root to everyone */
    CS_REDUCE_SCATTER, /* everyone's vector, combined, in parts to everyone */
} cs_family;

typedef enum {
    CS_EVEN,     /* one count, block after block */
    CS_IN_A_ROW, /* a count for each, block after block */
    CS_PLACED,   /* a count and a displacement in extents for each */
    CS_TYPED,    /* a count, a displacement in bytes and a type for each */
} cs_spread;

/* One side of a call, with the standard's names for its arguments. */
typedef struct {
    cs_spread spread;
    const char *buffer, *count, *displacement, *type;
} cs_side_shape;

typedef struct {
    cs_family family;
    cs_tunable tunable;
    cs_severity mixed_in_place; /* of MPI_IN_PLACE on some ranks only */
    const cs_side_shape *send, *receive;
} cs_shape;

extern const cs_shape cs_shapes[CS_KIND_COUNT];

#endif
