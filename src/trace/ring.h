/* Records on their way to the event file. Calls put them in a ring; a thread of collshim's own, which makes
 * no MPI call, takes them out every two seconds, so they reach the disk even while the program hangs. The
 * caller serialises.
 */
#ifndef CS_TRACE_RING_H
#define CS_TRACE_RING_H

#include <stdatomic.h>

#include "trace/event_file.h"

typedef struct {
    cs_record *records;
    uint64_t mask;
    _Atomic uint64_t head; /* records put so far */
    uint64_t free_until;   /* `head` may grow to this without a look at the other side */
    bool is_open;
} cs_ring_front;

extern cs_ring_front cs_ring;

/* Opens the ring, unless memory is short. The arguments are cs_event_file_start's. */
void cs_ring_start(int world_rank, int node, int64_t max_bytes);

/* Moves `free_until` on, or closes the ring for good and returns false. */
bool cs_ring_make_room(void);

/* For an open ring. False where the record is dropped. */
static inline bool cs_ring_put(const cs_record *record)
{
    uint64_t head = atomic_load_explicit(&cs_ring.head, memory_order_relaxed);
    if (head == cs_ring.free_until && !cs_ring_make_room())
        return false;
    cs_ring.records[head & cs_ring.mask] = *record;
    atomic_store_explicit(&cs_ring.head, head + 1, memory_order_release);
    return true;
}

/* Puts in a communicator's heading, which it consumes. */
void cs_ring_announce(json_t *heading);

/* Writes what is left. Returns as cs_event_file_finish does. */
int64_t cs_ring_finish(int64_t calls);

#endif
