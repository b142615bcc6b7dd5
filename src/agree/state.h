/* What a rank brings to one agreement besides its header: an eager payload, and how to combine it. */
#ifndef CS_AGREE_STATE_H
#define CS_AGREE_STATE_H

#include <string.h>

#include "agree/header.h"
#include "transport/channel.h"
#include "transport/wait.h"

enum { CS_MOST_PAYLOAD_BYTES = 256 * CS_KIB, CS_ROUND_OF_RESULT = -1 };

/* A leader combines the payloads of its node group by local rank, and then those that other leaders send it.
 * So the order depends only on which rank is on which node. A rank that is alone in its group starts with its
 * own in `state`. Neither function runs once a header has said CS_NOT_EAGER. */
typedef struct {
    /* With `replaces`, the payload is the first, or is the result. */
    void (*combine)(void *state, const char *payload, int64_t bytes, bool replaces);
    /* Writes what goes with the leader's header in that round of recursive doubling, and returns its bytes.
     * In CS_ROUND_OF_RESULT that is up to a cache line, for its own group. */
    int64_t (*pack)(void *state, int round, char *to);
} cs_payload_hook;

/* Zeroed, it has no payload. */
typedef struct {
    cs_inline_payload payload; /* with a hook, it says where the payload lies */
    const cs_payload_hook *hook;
    void *state;
    uint64_t number;    /* on the channel; set when it is posted */
    cs_shm_offset fifo; /* the one that this rank holds for the call */
    /* Without a hook, the members of one node group read each other's payloads themselves. For prefetching:
     */
    int eager_bytes; /* of this rank's */
    int stride;      /* at which the others' blocks are likely to lie, or 0 */
    int root;        /* the one member that sends blocks, or -1 */
} cs_agreement;

static inline bool cs_agreement_combines(const cs_agreement *agreement, const cs_header *sum)
{
    return agreement->hook && !(sum->flags & CS_NOT_EAGER);
}

static inline cs_inline_payload cs_payload_apart(const cs_mailbox *mailbox, const char *start, int64_t bytes)
{
    return (cs_inline_payload){.apart = {(int32_t)(start - (const char *)mailbox), (int32_t)bytes}};
}

static inline const cs_header *cs_line_header(const cs_mailbox_line *line)
{
    _Static_assert(sizeof(cs_header) == CS_HEADER_BYTES, "a header fills its part of the line");
    return (const cs_header *)line->header;
}

/* Peers spin on the line, so all is read first and then written in one go. */
static inline void cs_line_post(cs_mailbox_line *line, uint64_t number, const cs_header *from,
                                cs_inline_payload payload, cs_shm_offset fifo)
{
    const cs_header header = {from->bytes, from->representation, from->exact,  from->call,
                              from->sites, from->flags,          from->largest};
    atomic_signal_fence(memory_order_seq_cst);
    line->payload = payload;
    *(cs_header *)line->header = header;
    line->fifo = fifo;
    atomic_store_explicit(&line->number, (uint32_t)number, memory_order_release);
}

#endif
