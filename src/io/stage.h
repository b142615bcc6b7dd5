/* The receiving side of a round: what an aggregator or a merger does with the parcels for its window. */
#ifndef CS_IO_STAGE_H
#define CS_IO_STAGE_H

#include "base/hash.h"
#include "io/rounds.h"

/* A contributor's slot that holds the data that it asked for. */
enum { CS_ANSWERED = 1 };

/* Contributor and holder both know the slot and the stamp of each parcel for a window. */
static inline int cs_stage_slot(const cs_rounds *rounds, int64_t window, int64_t parcel)
{
    return (int)((2 * window + parcel) % rounds->cut.slots);
}

static inline uint64_t cs_stage_stamp(const cs_rounds *rounds, int64_t window)
{
    return cs_ring_stamp(rounds->call->channel, 0) ^ (cs_mix(rounds->call->sequence, (uint64_t)window) >> 1);
}

void cs_stage_open(const cs_rounds *rounds, cs_stage *stage, int64_t window);

/* Expects a further stream from each mate that touches the window. */
void cs_stage_expect_mates(const cs_rounds *rounds, cs_stage *stage);

/* Carries out a parcel's errand, with its data at `data`. */
void cs_stage_serve(cs_rounds *rounds, cs_stage *stage, const cs_parcel *parcel, char *data);

/* These serve the parcels that have come, and return whether there were any. */
bool cs_stage_serve_mates(cs_rounds *rounds, cs_stage *stage);
bool cs_stage_serve_distant(cs_rounds *rounds);

/* Writes the marked bytes of the held window, and never a byte between them. None is marked then. */
void cs_stage_write(cs_rounds *rounds);

#endif
