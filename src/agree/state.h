/* What a rank brings to one agreement besides its header: an eager payload, and how to combine it. */
#ifndef CS_AGREE_STATE_H
#define CS_AGREE_STATE_H

#include <string.h>

#include "agree/header.h"
#include "transport/channel.h"
#include "transport/wait.h"

enum { CS_MOST_PAYLOAD_BYTES = 256 * CS_KIB, CS_HEADROOM_BYTES = 64, CS_ROUND_OF_RESULT = -1 };

/* Where a payload comes from: a local rank, from 0 up, or one of these. */
enum { CS_FROM_LOWER_GROUP = -1, CS_FROM_HIGHER_GROUP = -2, CS_FROM_RESULT = -3 };

/* A leader combines the payloads of its node group by local rank, and then those that other leaders send it.
 * So the order depends only on which rank is on which node. A rank that is alone in its group starts with its
 * own in `state`. Neither function runs once a header has said CS_NOT_EAGER, which the agreement raises where
 * the payloads' formats differ. */
typedef struct {
    /* A payload in a mailbox stays until the next agreement; one in a message, only for this call. */
    void (*combine)(void *state, const char *payload, int64_t bytes, int from);
    /* Writes what goes with the leader's header in that round of recursive doubling, and returns its bytes.
     * In CS_ROUND_OF_RESULT that is for its own group: up to a cache line, or the size of its payload. */
    int64_t (*pack)(void *state, int round, char *to);
    /* Optional, to save a copy each: the payload of that round where it lies, in place of `pack`; and where
     * the next that arrives would be copied to. Either may give NULL, and has CS_HEADROOM_BYTES before it.
     * After an agreement that was given up, the library may read the first at any later time. */
    char *(*outgoing)(void *state, int round, int64_t *bytes);
    char *(*incoming)(void *state);
} cs_payload_hook;

/* Zeroed, it has no payload. */
typedef struct {
    cs_inline_payload payload; /* with a hook, it says where the payload lies */
    const cs_payload_hook *hook;
    void *state;
    uint64_t number;    /* on the channel; set when it is posted */
    cs_shm_offset fifo; /* the one that this rank holds for the call */
    /* Without a hook, members read each other's payloads themselves. These say what to prefetch. */
    int eager_bytes;    /* of this rank's payload */
    int expected_bytes; /* of each other sender's, or 0 */
    int stride;         /* at which the readers' blocks lie in it, or 0 where all read the whole */
    int root;           /* the one member that sends, or -1 */
} cs_agreement;

static inline bool cs_agreement_combines(const cs_agreement *agreement, const cs_header *sum)
{
    return agreement->hook && !(sum->flags & CS_NOT_EAGER);
}

static inline cs_inline_payload cs_payload_apart(const cs_mailbox *mailbox, const char *start, int64_t bytes)
{
    return (cs_inline_payload){.apart = {(int32_t)(start - (const char *)mailbox), (int32_t)bytes, 0}};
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
    const cs_header header = cs_header_by_member(from);
    atomic_signal_fence(memory_order_seq_cst);
    line->payload = payload;
    *(cs_header *)line->header = header;
    line->fifo = fifo;
    atomic_store_explicit(&line->number, (uint32_t)number, memory_order_release);
}

#endif
