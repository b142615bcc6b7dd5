/* A multicast: numbered pieces that a rank writes into its FIFO once, for several ranks of its node group to
 * read. The last reader to release a slot frees it. */
#ifndef CS_TRANSPORT_SHM_MULTICAST_H
#define CS_TRANSPORT_SHM_MULTICAST_H

#include "base/hash.h"
#include "transport/workspace.h"

typedef struct {
    const cs_channel *channel;
    cs_workspace *workspace;
    cs_geometry geometry;
    uint64_t
        first_stamp; /* a slow reader keeps an earlier piece in its slot, so each has a stamp of its own */
} cs_multicast;

/* Every rank of the node group opens it, with the same geometry. Any of them may then write. */
static inline cs_multicast cs_multicast_open(cs_channel *channel, cs_workspace *workspace,
                                             cs_geometry geometry)
{
    /* With the id itself, this would be the id of a duplicate, and so its cs_fifo_stamp. */
    return (cs_multicast){channel, workspace, geometry, cs_mix(~channel->id, ++channel->multicasts)};
}

static inline int cs_multicast_slot(const cs_multicast *multicast, int64_t piece)
{
    return (int)(piece % multicast->geometry.slots);
}

static inline uint64_t cs_multicast_stamp(const cs_multicast *multicast, int64_t piece)
{
    return (multicast->first_stamp + (uint64_t)piece) | 1ULL << 63;
}

/* Where to write the piece, once its slot is free. */
static inline char *cs_multicast_claim(const cs_multicast *multicast, int64_t piece)
{
    cs_fifo *fifo = cs_workspace_fifo(multicast->workspace, multicast->geometry);
    const int slot = cs_multicast_slot(multicast, piece);
    cs_fifo_wait(fifo, slot, 0);
    return cs_fifo_slot(fifo, multicast->geometry, slot);
}

/* For at least one reader. */
static inline void cs_multicast_publish(const cs_multicast *multicast, int64_t piece, int readers)
{
    cs_fifo *fifo = cs_segment_at(multicast->workspace->fifo);
    const int slot = cs_multicast_slot(multicast, piece);
    atomic_store_explicit(&fifo->heads[slot].readers, readers, memory_order_relaxed);
    cs_fifo_set_stamp(fifo, slot, cs_multicast_stamp(multicast, piece));
}

/* The piece of the member `writer`, once it is published. */
static inline const char *cs_multicast_acquire(const cs_multicast *multicast, int writer, int64_t piece)
{
    cs_fifo *fifo = cs_fifo_of(multicast->channel, writer);
    const int slot = cs_multicast_slot(multicast, piece);
    cs_fifo_wait(fifo, slot, cs_multicast_stamp(multicast, piece));
    return cs_fifo_slot(fifo, multicast->geometry, slot);
}

static inline void cs_multicast_release(const cs_multicast *multicast, int writer, int64_t piece)
{
    cs_fifo *fifo = cs_fifo_of(multicast->channel, writer);
    const int slot = cs_multicast_slot(multicast, piece);
    atomic_int *readers = &fifo->heads[slot].readers;
    /* The last one needs no locked instruction. */
    if (atomic_load_explicit(readers, memory_order_acquire) == 1 ||
        atomic_fetch_sub_explicit(readers, 1, memory_order_acq_rel) == 1)
        cs_fifo_set_stamp(fifo, slot, 0);
}

#endif
