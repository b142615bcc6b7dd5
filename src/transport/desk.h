/* A desk: the shared memory in which one rank lays out its envelopes and small payloads for one communicator.
 *
 * Openings alternate between two trays. A rank fills a tray again only after it has seen everyone's next
 * envelope, and by then all have finished reading.
 */
#ifndef CS_TRANSPORT_DESK_H
#define CS_TRANSPORT_DESK_H

#include <stdalign.h>
#include <stdatomic.h>

#include "transport/envelope.h"
#include "transport/segment.h"

enum { CS_TRAY_HEAD = 48, CS_TRAY_BYTES = 32 * CS_KIB - 2 * CS_CACHE_LINE };

/* The first bytes of payload share the cache line of `number`, so the smallest calls move one line. */
typedef struct {
    alignas(2 * CS_CACHE_LINE) cs_envelope envelope;
    cs_spot ring;            /* the ring that the rank holds for this call */
    _Atomic uint32_t number; /* of the opening; stored last */
    char payload[CS_TRAY_BYTES - CS_TRAY_HEAD];
} cs_tray;

typedef struct {
    cs_tray trays[2];
    atomic_int readers; /* members that have not let go of the communicator */
    cs_spot spot, next; /* the owner's list of desks that it has given up */
} cs_desk;

/* A desk for `readers` members, or 0 where the cap allows none. Thread-safe. */
cs_spot cs_desk_take(int readers);

/* The owner is done with it. It is used again when the last reader has left. */
void cs_desk_retire(cs_desk *desk);

static inline void cs_desk_leave(cs_desk *desk)
{
    atomic_fetch_sub_explicit(&desk->readers, 1, memory_order_release);
}

#endif
