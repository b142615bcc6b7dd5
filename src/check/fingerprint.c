#include "check/fingerprint.h"

#include "base/hash.h"

/* The sender adds a block under its pair's weight, and the receiver takes away what it expects under the
 * same. So the total is zero when the receive matrix is the transpose of the send matrix; in place, when it
 * is symmetric. */
static uint64_t pair_weight(int sender, int receiver)
{
    return cs_scramble(((uint64_t)sender << 32 | (uint32_t)receiver) + 0x9e3779b97f4a7c15U) | 1;
}

static void add_block(cs_envelope *envelope, const cs_block *block, uint64_t weight)
{
    envelope->bytes += weight * (uint64_t)block->bytes;
    envelope->representation += weight * block->type->representation;
    envelope->exact += (uint32_t)(weight * block->type->exact);
}

static void add_matrix_line(cs_call *call)
{
    const int size = call->channel->team->size, self = call->channel->team->member;
    for (int member = 0; member < size; member++) {
        const cs_block *sent = cs_flow_block(&call->send, member),
                       *expected = cs_flow_block(&call->receive, member);
        if (sent->bytes)
            add_block(&call->own, sent, pair_weight(self, member));
        if (expected->bytes)
            add_block(&call->own, expected, -pair_weight(member, self));
    }
}

/* All ranks bring the same vector, and those of a group cut it alike. */
static void add_vector(cs_call *call)
{
    const cs_team *team = call->channel->team;
    if (!call->vector.bytes)
        return;
    add_block(&call->own, &call->vector, team->weight);
    uint64_t cuts = 0;
    if (call->send.shape->spread != CS_EVEN)
        for (int rank = 0; rank < team->local.size; rank++)
            cuts += pair_weight(rank, rank) * (uint64_t)call->send.blocks[team->local.first + rank].count;
    call->own.bytes += team->group_weight * cuts + team->weight * cs_scramble((uint64_t)call->vector.count);
}

/* On an intercommunicator the root adds what each of the others takes away: those that name it, and those of
 * its own group, who know only the group. */
static uint64_t intercomm_root(const cs_call *call)
{
    const cs_team *team = call->channel->team;
    const uint64_t group = cs_mix(1, (uint64_t)team->local.first), root = cs_mix(2, (uint64_t)call->root);
    if (call->root == team->member)
        return (uint64_t)team->remote.size * root + (uint64_t)(team->local.size - 1) * group;
    return call->root < 0 ? -group : -root;
}

static uint32_t call_sum(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    const bool rooted_across = call->shape->family == CS_SCATTER && cs_team_is_inter(channel->team);
    const uint64_t root = rooted_across ? 0 : (uint32_t)call->root;
    const uint64_t identity =
        cs_mix(channel->sequence, root << 32 | (uint64_t)call->op << 16 | call->arguments->kind);
    return (uint32_t)(channel->team->weight * identity + (rooted_across ? intercomm_root(call) : 0));
}

void cs_fingerprint(cs_call *call)
{
    call->own.call = call_sum(call);
    if (call->shape->family == CS_REDUCE_SCATTER)
        add_vector(call);
    else if (call->shape->family != CS_NO_DATA)
        add_matrix_line(call);
    const uint64_t fault = call->fault.severity ? 1 + (uint64_t)call->fault.code : 0;
    call->own.sites = (uint32_t)cs_mix(call->site->id + fault, (uint64_t)call->channel->team->member);
}

cs_envelope cs_fingerprint_of_sequence(const cs_channel *channel)
{
    return (cs_envelope){.call = (uint32_t)(channel->team->weight * cs_scramble(channel->sequence))};
}
