/* A FIFO: the shared slots through which a rank sends large payloads to the others on its node.
 *
 * It belongs to a calling thread, not to a communicator, so all communicators share the same warm megabyte.
 * Each call divides it into slots of an agreed size. The owner fills a free slot and stamps it for one
 * reader, who frees it or replies in it; or for several (multicast.h).
 */
#ifndef CS_TRANSPORT_SHM_FIFO_H
#define CS_TRANSPORT_SHM_FIFO_H

#include <stdalign.h>

#include "transport/channel.h"
#include "transport/wait.h"

enum { CS_FIFO_SLOTS = 1024, CS_FIFO_BYTES = CS_MIB };

typedef struct {
    struct {
        alignas(CS_CACHE_LINE) _Atomic uint64_t stamp; /* 0: free */
        atomic_int readers;                            /* of a multicast, who have yet to release the slot */
    } heads[CS_FIFO_SLOTS];
    char data[CS_FIFO_BYTES];
} cs_fifo;

typedef struct {
    int64_t bytes; /* of a slot; a multiple of the cache line */
    int slots;
} cs_geometry;

/* A slot of an earlier call, on another communicator, may still be waiting for its reader: stamps tell them
 * apart. */
static inline uint64_t cs_fifo_stamp(const cs_channel *channel, int reader)
{
    return (channel->id + (uint64_t)reader) | 1ULL << 63;
}

/* The FIFO that a member posted in the last agreement. */
static inline cs_fifo *cs_fifo_of(const cs_channel *channel, int member)
{
    return cs_segment_at(cs_channel_slot(channel, member, channel->agreements)->own.fifo);
}

static inline char *cs_fifo_slot(cs_fifo *fifo, cs_geometry geometry, int slot)
{
    return fifo->data + slot * geometry.bytes;
}

static inline bool cs_fifo_has_stamp(cs_fifo *fifo, int slot, uint64_t stamp)
{
    return atomic_load_explicit(&fifo->heads[slot].stamp, memory_order_acquire) == stamp;
}

static inline void cs_fifo_set_stamp(cs_fifo *fifo, int slot, uint64_t stamp)
{
    atomic_store_explicit(&fifo->heads[slot].stamp, stamp, memory_order_release);
}

static inline void cs_fifo_wait(cs_fifo *fifo, int slot, uint64_t stamp)
{
    CS_WAIT(CS_WAIT_SHM, NULL, cs_fifo_has_stamp(fifo, slot, stamp));
}

#endif
