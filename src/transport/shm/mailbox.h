/* A desk: the shared memory in which one rank lays out its envelopes and small payloads for one communicator.
 *
 * Openings alternate between two trays. A rank fills a tray again only after it has seen everyone's next
 * envelope, and by then all have finished reading. Of the two hatches of a pair of ranks, each writes into
 * one and reads the other. They swap once a call has read from hatches, which all members know or none does.
 */
#ifndef CS_TRANSPORT_SHM_MAILBOX_H
#define CS_TRANSPORT_SHM_MAILBOX_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stddef.h>

#include "transport/aggregation.h"
#include "transport/header.h"
#include "transport/shm/segment.h"

enum { CS_EAGER_BYTES = 32 * CS_KIB - CS_CACHE_LINE };

/* What a rank shows beside its envelope. The smallest payloads fit, so that their calls move one cache line.
 */
typedef struct {
    alignas(max_align_t) char payload[16];
    cs_shm_offset fifo;     /* the ring that the rank holds for this call */
    int payload_bytes;      /* bytes of the tray's own payload that are in use */
    int stride;             /* at which the others' blocks are likely to lie, or 0 */
    int root;               /* the one member that sends blocks, or -1 */
    cs_aggregation *buffer; /* a leader's, where payloads ride between cells; else NULL */
} cs_slot_line;

typedef struct {
    alignas(2 * CS_CACHE_LINE) char small_payload[16];
    cs_header header;
    cs_shm_offset fifo;
    _Atomic uint32_t number; /* of the opening; stored last */
    char payload[CS_EAGER_BYTES];
} cs_mailbox_slot;

typedef struct {
    cs_mailbox_slot slots[2];
    alignas(CS_CACHE_LINE) char fastboxes[CS_EAGER_BYTES]; /* for long blocks: one for each peer, who takes
                                                           turns with the owner */
    atomic_int readers;         /* members that have not let go of the communicator */
    cs_shm_offset offset, next; /* the owner's list of desks that it has given up */
} cs_mailbox;

/* A desk for `readers` members, or 0 where the cap allows none. Thread-safe. */
cs_shm_offset cs_mailbox_take(int readers);

/* The owner is done with it. It is used again when the last reader has left. */
void cs_mailbox_retire(cs_mailbox *mailbox);

static inline void cs_mailbox_leave(cs_mailbox *mailbox)
{
    atomic_fetch_sub_explicit(&mailbox->readers, 1, memory_order_release);
}

#endif
