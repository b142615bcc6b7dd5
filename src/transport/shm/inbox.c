#include "transport/shm/inbox.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/number.h"
#include "transport/shm/segment.h"
#include "transport/topo/world.h"

/* Positions count bytes, and never wrap. A message starts on a cache line, behind a stamp that is stored
 * last: its position, under a random mask so that no data of an earlier lap looks like one. A message that
 * does not end within the ring runs on behind it. */
typedef struct {
    alignas(2 * CS_CACHE_LINE) uint64_t mask;
    alignas(2 * CS_CACHE_LINE) _Atomic uint64_t tail;
    alignas(2 * CS_CACHE_LINE) _Atomic uint64_t head;
    alignas(2 * CS_CACHE_LINE) char ring[];
} inbox;

typedef _Atomic uint64_t __attribute__((may_alias)) stamp;

static struct {
    _Atomic cs_shm_offset *list;  /* by node rank */
    int *node_rank_of;            /* by world rank, or -1 */
    _Atomic uint64_t *heads_seen; /* by node rank */
    uint64_t ring_bytes;
    inbox *own;
    bool has_tried;
} inboxes;

int64_t cs_inbox_list_bytes(void)
{
    return cs_round_up(cs_world.node_size * (int64_t)sizeof(cs_shm_offset), 2 * (int64_t)CS_CACHE_LINE);
}

void cs_inboxes_start(void *shared)
{
    enum { LEAST_BYTES = 64 * CS_KIB, BYTES_PER_SENDER = 2 * CS_KIB };
    for (inboxes.ring_bytes = LEAST_BYTES;
         inboxes.ring_bytes / BYTES_PER_SENDER < (uint64_t)cs_world.node_size;)
        inboxes.ring_bytes *= 2;
    if (!shared)
        return;
    inboxes.node_rank_of = malloc((size_t)cs_world.size * sizeof *inboxes.node_rank_of);
    inboxes.heads_seen = calloc((size_t)cs_world.node_size, sizeof *inboxes.heads_seen);
    if (!inboxes.node_rank_of || !inboxes.heads_seen)
        return;
    for (int rank = 0, next = 0; rank < cs_world.size; rank++)
        inboxes.node_rank_of[rank] = cs_world.node_of[rank] == cs_world.node ? next++ : -1;
    inboxes.list = shared;
}

void cs_inboxes_stop(void)
{
    free(inboxes.node_rank_of);
    free(inboxes.heads_seen);
    memset(&inboxes, 0, sizeof inboxes);
}

int64_t cs_inbox_bytes(void)
{
    return (int64_t)inboxes.ring_bytes;
}

static uint64_t footprint(size_t bytes)
{
    return (sizeof(stamp) + bytes + CS_CACHE_LINE - 1) & -(uint64_t)CS_CACHE_LINE;
}

static char *at(inbox *box, uint64_t position)
{
    return box->ring + (position & (inboxes.ring_bytes - 1));
}

/* The owner's head is read only once a lap. */
static bool has_room(inbox *box, int node_rank, uint64_t end)
{
    _Atomic uint64_t *seen = &inboxes.heads_seen[node_rank];
    if (end <= atomic_load_explicit(seen, memory_order_acquire) + inboxes.ring_bytes)
        return true;
    const uint64_t head = atomic_load_explicit(&box->head, memory_order_acquire);
    atomic_store_explicit(seen, head, memory_order_release);
    return end <= head + inboxes.ring_bytes;
}

bool cs_inbox_put(int world_rank, const void *message, size_t bytes)
{
    const int node_rank = inboxes.list ? inboxes.node_rank_of[world_rank] : -1;
    const cs_shm_offset offset =
        node_rank < 0 ? 0 : atomic_load_explicit(&inboxes.list[node_rank], memory_order_acquire);
    if (!offset)
        return false;
    inbox *box = cs_segment_at(offset);
    const uint64_t length = footprint(bytes);
    uint64_t position = atomic_load_explicit(&box->tail, memory_order_relaxed);
    do {
        if (!has_room(box, node_rank, position + length))
            return false;
    } while (!atomic_compare_exchange_weak_explicit(&box->tail, &position, position + length,
                                                    memory_order_relaxed, memory_order_relaxed));
    char *to = at(box, position);
    memcpy(to + sizeof(stamp), message, bytes);
    atomic_store_explicit((stamp *)to, position ^ box->mask, memory_order_release);
    return true;
}

void cs_inbox_open(void)
{
    if (inboxes.has_tried || !inboxes.list)
        return;
    inboxes.has_tried = true;
    const cs_shm_offset offset =
        cs_segment_take((int64_t)(sizeof(inbox) + inboxes.ring_bytes + footprint(CS_INBOX_MOST_MESSAGE)));
    if (!offset)
        return;
    inboxes.own = cs_segment_at(offset);
    /* Once the pages exist, the kernel maps many at a sender's first fault. */
    memset(inboxes.own->ring, 0, inboxes.ring_bytes);
    inboxes.own->mask = cs_mix(cs_ticks(), offset) | 1;
    atomic_store_explicit(&inboxes.list[cs_world.node_rank], offset, memory_order_release);
}

void cs_inbox_prefetch(void)
{
    inbox *box = inboxes.own;
    if (!box)
        return;
    const char *next = at(box, atomic_load_explicit(&box->head, memory_order_relaxed));
    __builtin_prefetch(next);
    __builtin_prefetch(next + CS_CACHE_LINE);
}

const void *cs_inbox_peek(void)
{
    inbox *box = inboxes.own;
    if (!box)
        return NULL;
    const uint64_t position = atomic_load_explicit(&box->head, memory_order_relaxed);
    char *from = at(box, position);
    __builtin_prefetch(from + CS_CACHE_LINE);
    const bool has_come = atomic_load_explicit((stamp *)from, memory_order_acquire) == (position ^ box->mask);
    return has_come ? from + sizeof(stamp) : NULL;
}

void cs_inbox_pop(size_t bytes)
{
    _Atomic uint64_t *head = &inboxes.own->head;
    atomic_store_explicit(head, atomic_load_explicit(head, memory_order_relaxed) + footprint(bytes),
                          memory_order_release);
}
