/* A bulletin: bytes in one member's ring for others of its cell to read. Each reader has a head of its own,
 * which it frees when it is done. A cell of one uses private memory in the same way. */
#ifndef CS_COLL_BULLETIN_H
#define CS_COLL_BULLETIN_H

#include "call/call.h"

typedef struct {
    int64_t bytes;
    alignas(max_align_t) char data[];
} cs_bulletin;

/* A bulletin takes at most this much more of a ring than its data. */
enum { CS_BULLETIN_OVERHEAD = sizeof(cs_bulletin) + CS_CACHE_LINE };

static inline int64_t cs_bulletin_room(int64_t bytes)
{
    return cs_round_up((int64_t)sizeof(cs_bulletin) + bytes, CS_CACHE_LINE);
}

static inline cs_bulletin *cs_bulletin_at(cs_ring *ring, int64_t offset)
{
    return (cs_bulletin *)(ring->data + offset);
}

/* This rank's ring, once all readers have left it, for bulletins that use its first `heads`. */
static inline cs_ring *cs_bulletins_begin(const cs_call *call, int heads)
{
    return call->channel->cell.size > 1 ? cs_workspace_drain_ring(call->workspace, heads)
                                        : call->workspace->lone_ring.start;
}

static inline void cs_bulletin_show(const cs_call *call, cs_ring *ring, int head, int reader_seat)
{
    cs_ring_set(ring, head, cs_ring_stamp(call->channel, call->channel->cell.members[reader_seat]));
}

/* Shows one to every seat, this rank's too, on the heads from `first_head` on. */
static inline void cs_bulletin_show_all(const cs_call *call, cs_ring *ring, int first_head)
{
    for (int seat = 0; seat < call->channel->cell.size; seat++)
        cs_bulletin_show(call, ring, first_head + seat, seat);
}

/* The ring of the member at that seat, once it shows this rank a bulletin on that head. */
static inline cs_ring *cs_bulletin_await(const cs_call *call, int writer_seat, int head)
{
    const cs_channel *channel = call->channel;
    cs_ring *ring = channel->cell.size > 1 ? cs_ring_of(channel, channel->cell.members[writer_seat])
                                           : call->workspace->lone_ring.start;
    cs_ring_await(ring, head, cs_ring_stamp(channel, channel->team->member));
    return ring;
}

static inline void cs_bulletin_leave(cs_ring *ring, int head)
{
    cs_ring_set(ring, head, 0);
}

#endif
