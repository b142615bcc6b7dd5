/* Node-aware reduce-scatter. A node combines its ranks' operands in shared memory, so that only one partial
 * result for each block leaves it. Its ranks take turns as the agents for other nodes, and each block's owner
 * combines the nodes' partial results.
 *
 * Serves:  commutative operations within one group, on elements that fit a stretch; any layout, uneven nodes
 *          and any placement, in place or not.
 * Cost:    one message for each ordered pair of n nodes and each stretch; a block crosses n - 1 times. With
 *          m ranks on a node and w turns in a wave, a stretch is about 1 MiB / (w m + m).
 * Best at: all but the smallest blocks, with several ranks on each node.
 */
#include "coll/deliver.h"
#include "coll/fold.h"
#include "coll/message.h"
#include "coll/wave.h"

typedef struct {
    cs_freight freight;
    int64_t offset, stretch;
    int64_t start, bytes; /* of this rank's slice in a message to its cell */
    char *partial;
    int64_t held;
} pass;

static int64_t stretch_limit(const cs_case *given)
{
    return cs_wave_seat_limit(given, 0, 1);
}

static const char *refusal(const cs_case *given)
{
    if (stretch_limit(given) < 1)
        return "a node has too many ranks";
    if (stretch_limit(given) < given->element)
        return "an element is larger than a slot of shared memory";
    return cs_refuse_two_groups(given);
}

static int64_t slice_for(const pass *at, int member)
{
    return cs_fold_slice(cs_flow_block(&at->freight.call->send, member), at->offset, at->stretch);
}

static int64_t pack(const cs_freight *freight, int cell, char *to)
{
    const pass *at = (const pass *)freight;
    const cs_cell owners = cs_roster_cell(&freight->call->channel->roster, cell);
    int64_t packed = 0;
    for (int seat = 0; seat < owners.size; seat++) {
        const int64_t bytes = slice_for(at, owners.members[seat]);
        if (bytes)
            cs_pack(cs_flow_block(&freight->call->send, owners.members[seat]), at->offset, bytes,
                    to + packed);
        packed += bytes;
    }
    return packed;
}

static int64_t merge(const cs_freight *freight, char *to, int64_t held, const char *part, int64_t bytes)
{
    if (held)
        cs_combine(freight->call, to, part, to, bytes);
    else
        cs_copy(to, part, bytes);
    return bytes;
}

static void take(cs_freight *freight, const char *message, int64_t bytes)
{
    (void)bytes;
    pass *at = (pass *)freight;
    if (at->bytes)
        at->held = merge(freight, at->partial, at->held, message + at->start, at->bytes);
}

static void run_pass(pass *at)
{
    const cs_call *call = at->freight.call;
    at->start = at->held = 0;
    for (int seat = 0; seat < call->channel->seat; seat++)
        at->start += slice_for(at, call->channel->cell.members[seat]);
    at->bytes = slice_for(at, call->channel->team->member);
    cs_waves_run(&at->freight);
    if (at->bytes)
        cs_unpack(call->receive.blocks, at->offset, at->bytes, at->partial);
}

static void run(const cs_call *call, const int64_t *parameters)
{
    (void)parameters;
    const cs_case given = cs_case_of(call, &call->agreed);
    if (given.ranks == 1) {
        cs_copy_own_block(call, 0, INT64_MAX);
        return;
    }
    const int64_t stretch = cs_fold_stretch(call, cs_min(given.largest, stretch_limit(&given)));
    pass at = {.freight = {.call = call,
                           .part_bytes = given.widest * stretch,
                           .leaving_bytes = given.widest * stretch,
                           .coming_bytes = call->channel->cell.size * stretch,
                           .pack = pack,
                           .merge = merge,
                           .take = take},
               .stretch = stretch,
               .partial = cs_staging(call) + CS_STAGING_BYTES};
    for (; at.offset < given.largest; at.offset += stretch)
        run_pass(&at);
}

static double cost(const cs_case *given)
{
    const double passes = (double)cs_divide_up(cs_max(1, given->largest), stretch_limit(given));
    const double block = (double)given->largest;
    /* With fewer nodes than ranks on each, some ranks are no agents, and the others combine more. */
    const double merged = (double)cs_round_up(given->cells, given->widest) * given->widest;
    return passes * (cs_wave_overhead(given) + given->ranks * cs_machine.block) +
           (given->ranks - given->widest) * block * cs_machine.link +
           (given->ranks + merged + given->cells) * block * cs_machine.copy;
}

const cs_algorithm cs_algorithm_node_reduction = {
    .offer = {.name = "node_aware",
              .serves = CS_SERVES_REDUCTIONS,
              .help = "each node combines in shared memory first; commutative operations only"},
    .barred_by = CS_NO_STAGING | CS_NO_CELL_RING | CS_NOT_COMMUTATIVE,
    .prepare = cs_message_prepare,
    .refusal = refusal,
    .run = run,
    .cost = cost,
};
