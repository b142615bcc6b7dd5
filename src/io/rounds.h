/* What the parts that a rank plays in two-phase access share, from round to round. */
#ifndef CS_IO_ROUNDS_H
#define CS_IO_ROUNDS_H

#include "io/carrier.h"
#include "io/domains.h"

enum { CS_LARGEST_SLOT = CS_BOUNCE_BYTES };

typedef struct {
    int64_t parcels; /* taken from it so far, for this window */
    bool is_due;
} cs_inlet;

/* A window of the file in memory, and the streams of parcels that it still waits for. */
typedef struct {
    int64_t window;
    char *bytes;
    cs_coverage coverage;
    cs_inlet *inlets; /* by mate */
    int near, distant;
    bool is_loaded;
} cs_stage;

/* Bytes of the file that could not be read or written. */
typedef struct {
    int64_t low, high;
    int64_t error;
} cs_failure;

typedef struct {
    const cs_call *call;
    cs_domains domains;
    cs_parcel_errand errand;
    cs_stage held, merged;
    cs_carrier carrier;
    cs_ring *ring;
    cs_cut cut;
    cs_parcel *own_parcel; /* for a window that this rank holds itself */
    int64_t conflict;      /* the lowest byte that was marked twice, or INT64_MAX */
    cs_failure failure;

    /* The running round is a walk over its windows, in turns, from this rank's own starting point. */
    int64_t first_window, rotation;
} cs_rounds;

static inline int64_t cs_window_of_turn(const cs_rounds *rounds, int turn)
{
    return rounds->first_window + (turn + rounds->rotation) % rounds->domains.aggregators;
}

#endif
