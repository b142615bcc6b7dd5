#include "agree/agreement.h"

#include "agree/internode.h"
#include "agree/intranode.h"
#include "base/builtin.h"

bool cs_agreement_add_up_tree(const cs_channel *channel, const cs_agreement *agreement, cs_header *sum,
                              cs_watchdog *watchdog)
{
    if (channel->node_group.size <= 1)
        return channel->team->size == 1 || cs_internode_exchange(channel, agreement, sum, watchdog);
    return cs_intranode_gather(channel, agreement, sum, watchdog) &&
           (channel->local_rank > 0 || cs_internode_exchange(channel, agreement, sum, watchdog)) &&
           cs_intranode_release(channel, agreement, sum, watchdog);
}

/* Where members have made different numbers of calls, one may finish an agreement while another gives it up
 * on a notification. A second, in which notifications no longer count, makes sure that all go the same way.
 */
__attribute__((cold)) static bool confirm(cs_channel *channel, cs_watchdog *watchdog)
{
    cs_agreement second = {0};
    cs_header sum = {0};
    watchdog->all_came = true;
    cs_agreement_post(channel, &second, &sum);
    const bool met = cs_agreement_add_up(channel, &second, &sum, watchdog);
    watchdog->all_came = false;
    return met;
}

bool cs_agreement_conclude(cs_channel *channel, bool all_came, cs_watchdog *watchdog)
{
    if (all_came && (!watchdog || confirm(channel, watchdog)))
        return true;
    channel->broken = true;
    return false;
}

typedef struct {
    void *values;
    int count;
    int64_t bytes;
    MPI_Datatype type;
    MPI_Op op;
} reduction;

static void reduce(void *state, const char *payload, int64_t bytes, int from)
{
    const reduction *work = state;
    if (from == 0 || from == CS_FROM_RESULT)
        memcpy(work->values, payload, (size_t)bytes);
    else
        cs_reduce_local(payload, work->values, work->count, work->type, work->op);
}

static int64_t pack_values(void *state, int round, char *to)
{
    (void)round;
    const reduction *work = state;
    memcpy(to, work->values, (size_t)work->bytes);
    return work->bytes;
}

uint32_t cs_agree_flags(cs_channel *channel, cs_shm_offset fifo, uint32_t flags)
{
    cs_agreement agreement = {.fifo = fifo};
    cs_header header = {.flags = flags};
    cs_agreement_post(channel, &agreement, &header);
    cs_agreement_add_up(channel, &agreement, &header, NULL);
    return header.flags;
}

void cs_agree_reduce(cs_channel *channel, void *values, int count, MPI_Datatype type, MPI_Op op)
{
    static const cs_payload_hook hook = {.combine = reduce, .pack = pack_values};
    MPI_Aint lower, extent;
    PMPI_Type_get_extent(type, &lower, &extent);
    reduction work = {values, count, count * extent, type, op};
    cs_agreement agreement = {.hook = &hook, .state = &work};
    if (channel->node_group.size > 1) {
        cs_mailbox *mailbox = cs_channel_mailbox(channel, channel->team->member);
        char *payload = cs_mailbox_payload(mailbox, channel->agreements + 1, work.bytes);
        agreement.payload = cs_payload_apart(mailbox, payload, pack_values(&work, 0, payload));
    }
    cs_header header = {0};
    cs_agreement_post(channel, &agreement, &header);
    cs_agreement_add_up(channel, &agreement, &header, NULL);
}
