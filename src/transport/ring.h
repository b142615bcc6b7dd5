/* A ring: the shared slots through which a rank sends large payloads to the others on its node.
 *
 * It belongs to a calling thread, not to a communicator, so all communicators share the same warm megabyte.
 * Each call cuts it into slots of an agreed size. The owner fills a free slot and stamps it for one reader,
 * who frees it or replies in it.
 */
#ifndef CS_TRANSPORT_RING_H
#define CS_TRANSPORT_RING_H

#include <stdalign.h>

#include "transport/channel.h"
#include "transport/pause.h"

enum { CS_RING_SLOTS = 1024, CS_RING_BYTES = CS_MIB };

typedef struct {
    struct {
        alignas(CS_CACHE_LINE) _Atomic uint64_t stamp; /* 0: free */
    } heads[CS_RING_SLOTS];
    char data[CS_RING_BYTES];
} cs_ring;

typedef struct {
    int64_t bytes; /* of a slot; a multiple of the cache line */
    int slots;
} cs_cut;

/* A slot of an earlier call, on another communicator, may still be waiting for its reader: stamps tell them
 * apart. */
static inline uint64_t cs_ring_stamp(const cs_channel *channel, int reader)
{
    return (channel->id + (uint64_t)reader) | 1ULL << 63;
}

/* The ring that a member showed in the last opening. */
static inline cs_ring *cs_ring_of(const cs_channel *channel, int member)
{
    return cs_segment_at(cs_channel_tray(channel, member, channel->tray_number)->ring);
}

static inline char *cs_ring_slot(cs_ring *ring, cs_cut cut, int slot)
{
    return ring->data + slot * cut.bytes;
}

static inline bool cs_ring_shows(cs_ring *ring, int slot, uint64_t stamp)
{
    return atomic_load_explicit(&ring->heads[slot].stamp, memory_order_acquire) == stamp;
}

static inline void cs_ring_set(cs_ring *ring, int slot, uint64_t stamp)
{
    atomic_store_explicit(&ring->heads[slot].stamp, stamp, memory_order_release);
}

static inline void cs_ring_await(cs_ring *ring, int slot, uint64_t stamp)
{
    for (unsigned pauses = 0; !cs_ring_shows(ring, slot, stamp);)
        cs_pause(&pauses);
}

#endif
