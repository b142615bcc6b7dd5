/* One round of two-phase access: a window for each aggregator. A rank plays up to three parts in it at once.
 *
 * As a contributor it sends parcels for every window that its access touches. As a merger it joins its crew's
 * parcels for a distant aggregator's window, and sends them on as one stream. As an aggregator it holds a
 * window and takes parcels from anyone at any time. A crew walks the windows in one order, so its first
 * unfinished one can always move.
 */
#ifndef CS_IO_ROUND_H
#define CS_IO_ROUND_H

#include "io/carrier.h"
#include "io/domains.h"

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
} cs_rounds;

/* The bytes that cs_rounds_start needs. */
int64_t cs_rounds_room(const cs_domains *domains);
void cs_rounds_start(cs_rounds *rounds, const cs_call *call, cs_domains domains, cs_parcel_errand errand,
                     char *room);

/* Collective: exchanges the windows from `first_window` on. Reads happen within it. What is to be written is
 * then in `held`. */
void cs_round_run(cs_rounds *rounds, int64_t first_window);

#endif
