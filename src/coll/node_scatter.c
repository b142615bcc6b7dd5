/* Node-aware scatter. The root sends each node the small blocks of all its ranks in one message, which one of
 * them receives into shared memory for all to read. Which one moves on with the root. Large blocks then go
 * straight from the root, as in `linear`.
 *
 * Serves:  one group; any layout, uneven nodes and any placement, in place or not.
 * Cost:    n - 1 messages to n nodes, and a small block crosses once, with 4 bytes of length. A message must
 *          fit the ring, so with m ranks on a node no block above about 1 MiB / m counts as small.
 * Best at: small and medium blocks, with many ranks on each node.
 */
#include <math.h>

#include "coll/bulletin.h"
#include "coll/record.h"
#include "coll/routes.h"
#include "coll/windowed.h"

enum { FORWARD_BYTES = 16 * CS_KIB, WINDOW = 8 };

static int64_t limit_for(const cs_case *given, int64_t wanted)
{
    const int64_t room = CS_RING_BYTES - CS_BULLETIN_OVERHEAD - cs_record_room(given->widest, 0);
    return cs_min(wanted, room / given->widest);
}

static const char *refusal(const cs_case *given)
{
    return given->widest > CS_RING_SLOTS ? "a node has too many ranks" : cs_refuse_two_groups(given);
}

static int agent_of(const cs_call *call, int cell)
{
    const cs_roster *roster = &call->channel->roster;
    const cs_cell receivers = cs_roster_cell(roster, cell);
    if (roster->cell_of[call->root] != cell)
        return cs_wave_agent(call->root, receivers.size);
    int seat = 0;
    while (receivers.members[seat] != call->root)
        seat++;
    return seat;
}

static void send_to_other_cells(const cs_call *call, int64_t limit)
{
    const cs_roster *roster = &call->channel->roster;
    const int64_t stride = cs_round_up(cs_record_room(roster->widest, limit), CS_CACHE_LINE);
    MPI_Request sends[WINDOW];
    for (int step = 0; step < roster->cells - 1; step++) {
        const int cell = cs_shifted(roster->cells, roster->cell_of[call->root], step + 1);
        char *record = cs_staging(call) + step % WINDOW * stride;
        if (step >= WINDOW)
            cs_messages_await(&sends[step % WINDOW], 1);
        cs_message_send(call->channel, cs_roster_cell(roster, cell).members[agent_of(call, cell)], record,
                        cs_record_pack(call, cell, limit, record), &sends[step % WINDOW]);
    }
    cs_messages_await(sends, (int)cs_min(WINDOW, roster->cells - 1));
}

static void act_as_agent(const cs_call *call, int cell, int64_t limit)
{
    const cs_channel *channel = call->channel;
    cs_ring *ring = cs_bulletins_begin(call, channel->cell.size);
    cs_bulletin *record = cs_bulletin_at(ring, 0);
    if (call->root == channel->team->member) {
        record->bytes = cs_record_pack(call, cell, limit, record->data);
    } else {
        MPI_Request request;
        cs_message_receive(channel, call->root, record->data, cs_record_room(channel->cell.size, limit),
                           &request);
        record->bytes = cs_message_await_bytes(&request);
    }
    cs_bulletin_show_all(call, ring, 0);
}

static void forward(const cs_call *call, int64_t limit)
{
    const cs_channel *channel = call->channel;
    const int cell = channel->roster.cell_of[channel->team->member], agent = agent_of(call, cell);
    if (channel->seat == agent)
        act_as_agent(call, cell, limit);
    if (call->root == channel->team->member)
        send_to_other_cells(call, limit);
    cs_ring *ring = cs_bulletin_await(call, agent, channel->seat);
    cs_records_unpack(call, cs_bulletin_at(ring, 0)->data, cs_bulletin_at(ring, 0)->bytes);
    cs_bulletin_leave(ring, channel->seat);
}

static void run(const cs_call *call, const int64_t *parameters)
{
    const cs_case given = cs_case_of(call, &call->agreed);
    const int64_t limit = limit_for(&given, cs_min(given.largest, parameters[0]));
    if (given.ranks > 1)
        forward(call, limit);
    cs_windowed_rest(call, limit);
}

static double cost(const cs_case *given)
{
    if (limit_for(given, FORWARD_BYTES) < given->largest)
        return INFINITY;
    const double record = (double)cs_record_room(given->widest, given->largest);
    return (double)cs_divide_up(given->cells - 1, WINDOW) * cs_machine.latency + cs_machine.handshake +
           given->cells * (cs_machine.message + record * (cs_machine.link + cs_machine.copy)) +
           given->ranks * cs_machine.block;
}

const cs_algorithm cs_algorithm_node_scatter = {
    .offer = {.name = "node_aware",
              .serves = CS_SERVES_SCATTERS,
              .help = "the root sends each node its small blocks in one message, read through shared memory",
              .parameters = {CS_FORWARD_PARAMETER(FORWARD_BYTES)}},
    .barred_by = CS_NO_STAGING | CS_NO_CELL_RING,
    .prepare = cs_message_prepare,
    .refusal = refusal,
    .run = run,
    .cost = cost,
};
