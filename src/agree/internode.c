#include "agree/internode.h"

#include "base/memory.h"
#include "transport/p2p/p2p.h"
#include "transport/p2p/sendrecv.h"
#include "transport/topo/schedule.h"
#include "transport/workspace.h"

/* One that was sent to a rank that never came, and has since given its tags to another channel, is told apart
 * by the first two members. */
typedef struct {
    uint64_t channel;
    uint32_t number;
    int32_t bytes;   /* with the head */
    uint64_t format; /* of the payload */
    cs_header header;
    alignas(max_align_t) char payload[CS_MOST_PAYLOAD_BYTES];
} message;

enum { HEAD_BYTES = offsetof(message, payload) };
_Static_assert(offsetof(message, payload) == CS_HEADROOM_BYTES, "a hook leaves space for the head");

enum { MOST_FRAGMENTS = sizeof(message) / CS_FRAGMENT_BYTES + 1 };

typedef struct {
    bool is_lent;                    /* a send was given up, and the library may still read `out` */
    char padding[CS_MESSAGE_OFFSET]; /* malloc starts so large a block near the start of a page */
    message out, in;
} buffers;

static CS_INLINE bool receive_fragment(const cs_channel *channel, int from, message *in, int64_t at,
                                       cs_watchdog *watchdog)
{
    MPI_Request request;
    cs_p2p_irecv(channel, CS_TAG_AGREEMENT, from, (char *)in + at,
                 cs_min(CS_FRAGMENT_BYTES, (int64_t)sizeof *in - at), &request);
    return cs_p2p_wait_receive(&request, MPI_STATUS_IGNORE, watchdog);
}

/* The bytes of that agreement's message, or -1. */
static int64_t receive(const cs_channel *channel, int from, uint32_t number, message *in,
                       cs_watchdog *watchdog)
{
    do {
        in->number = ~number; /* the last fragment of a stray message may be shorter than a head */
        if (!receive_fragment(channel, from, in, 0, watchdog))
            return -1;
    } while (in->channel != channel->id || in->number != number);
    for (int64_t at = CS_FRAGMENT_BYTES; at < in->bytes; at += CS_FRAGMENT_BYTES)
        if (!receive_fragment(channel, from, in, at, watchdog))
            return -1;
    return in->bytes;
}

/* As cs_control_sendrecv. */
static int64_t sendrecv(const cs_channel *channel, int to, const message *out, int from, message *in,
                        buffers *both, cs_watchdog *watchdog)
{
    MPI_Request sends[MOST_FRAGMENTS];
    int count = 0;
    for (int64_t at = 0; to >= 0 && at < out->bytes; at += CS_FRAGMENT_BYTES)
        cs_p2p_isend(channel, CS_TAG_AGREEMENT, to, (const char *)out + at,
                     cs_min(CS_FRAGMENT_BYTES, out->bytes - at), &sends[count++]);
    int64_t received = from < 0 ? 0 : receive(channel, from, out->number, in, watchdog);
    for (MPI_Request *send = sends; send < sends + count; send++) {
        if (received >= 0 && !CS_WAIT(CS_WAIT_LIBRARY, watchdog, cs_p2p_test(send, MPI_STATUS_IGNORE)))
            received = -1;
        if (received < 0 && !cs_p2p_test(send, MPI_STATUS_IGNORE)) {
            cs_real.Request_free(send);
            both->is_lent = true;
        }
    }
    return received;
}

static inline int leader_of(const cs_channel *channel, int group)
{
    return group < 0 || !channel->endpoints ? group : cs_node_map_group(&channel->node_map, group).members[0];
}

static bool run_round(const cs_channel *channel, const cs_agreement *agreement, cs_header *sum, int round,
                      cs_doubling_step step, buffers *both, cs_watchdog *watchdog)
{
    const int to = leader_of(channel, step.send_to), from = leader_of(channel, step.receive_from);
    if (to < 0 && from < 0)
        return true;
    const cs_payload_hook *hook = cs_agreement_combines(agreement, sum) ? agreement->hook : NULL;
    message *out = &both->out, *in = &both->in;
    out->header = *sum;
    int64_t bytes = 0;
    char *payload =
        hook && hook->outgoing && to >= 0 ? hook->outgoing(agreement->state, round, &bytes) : NULL;
    if (payload)
        out = memcpy(payload - HEAD_BYTES, out, HEAD_BYTES);
    else if (hook && to >= 0)
        bytes = hook->pack(agreement->state, round, out->payload);
    out->bytes = (int32_t)(HEAD_BYTES + bytes);
    if (hook && hook->incoming && (payload = hook->incoming(agreement->state)))
        in = (message *)(payload - HEAD_BYTES);
    if (channel->endpoints)
        bytes = sendrecv(channel, to, out, from, in, both, watchdog);
    else
        bytes = cs_control_sendrecv(channel->team,
                                    (cs_subject){CS_CONTROL_AGREEMENT, channel->id, agreement->number}, to,
                                    out, (size_t)out->bytes, from, in, watchdog);
    if (bytes <= 0)
        return bytes == 0;
    if (step.replaces)
        *sum = in->header;
    else
        cs_header_merge(sum, &in->header);
    if (!step.replaces && in->format != both->out.format)
        sum->flags |= CS_NOT_EAGER;
    const int side = from < channel->team->member ? CS_FROM_LOWER_GROUP : CS_FROM_HIGHER_GROUP;
    if (cs_agreement_combines(agreement, sum))
        agreement->hook->combine(agreement->state, in->payload, bytes - HEAD_BYTES,
                                 step.replaces ? CS_FROM_RESULT : side);
    return true;
}

/* One pair serves all channels. A thread that finds it taken makes another. */
static buffers *swap_idle(buffers *given)
{
    static buffers *_Atomic idle;
    if (cs_threaded)
        return atomic_exchange(&idle, given);
    buffers *held = atomic_load_explicit(&idle, memory_order_relaxed);
    atomic_store_explicit(&idle, given, memory_order_relaxed);
    return held;
}

bool cs_internode_exchange(const cs_channel *channel, const cs_agreement *agreement, cs_header *sum,
                           cs_watchdog *watchdog)
{
    if (channel->is_intranode)
        return true;
    buffers *both = swap_idle(NULL);
    if (!both)
        memset(&(both = cs_must_allocate(sizeof *both))->out, 0, HEAD_BYTES);
    both->is_lent = false;
    both->out.channel = channel->id;
    both->out.number = (uint32_t)agreement->number;
    both->out.format = agreement->payload.apart.format;

    const int self = channel->team->member;
    const int groups = channel->endpoints ? channel->node_map.node_groups : channel->team->size;
    const int group = channel->endpoints ? channel->node_map.group_of[self] : self;
    bool met = true;
    const bool is_power_of_two = !(groups & (groups - 1)); /* then the first and last rounds are empty */
    for (int round = is_power_of_two; met && round < cs_doubling_rounds(groups) - is_power_of_two; round++)
        met = run_round(channel, agreement, sum, round, cs_doubling_at(groups, round, group), both, watchdog);
    buffers *spare = both->is_lent ? NULL : swap_idle(both);
    if (spare)
        free(spare);
    if (watchdog)
        watchdog->waited_until = cs_ticks();
    return met; /* NOLINT(clang-analyzer-unix.Malloc) */
}
