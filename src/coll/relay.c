/* Relay. The blocks ride with the opening exchange itself: over the desks to a cell's leader, with the
 * leaders' letters, and through the last leader's ring. They are unpacked, or folded in rank order, after the
 * verdict.
 *
 * Serves:  all seven calls, any layout and operation, in place or not, but no reduction between two groups.
 *          A rank may send 32 KiB in all, or 60 KiB if it is alone in its cell, and a leader hold 256 KiB.
 * Cost:    no message but the opening's. A block makes at most log2 n + 2 hops between n cells.
 * Best at: the smallest calls between nodes.
 */
#include "coll/relay.h"

#include <math.h>

#include "coll/bulletin.h"
#include "coll/deliver.h"
#include "coll/fold.h"
#include "coll/message.h"
#include "coll/record.h"
#include "coll/ride.h"
#include "transport/relay.h"
#include "transport/schedule.h"

/* With its headers, such a letter still goes at once over TCP. */
enum { LONE_RIDE_BYTES = 60 * CS_KIB };

/* The staging buffer holds the hold, and then a reduction's list of operands. */
_Static_assert(sizeof(cs_hold) <= CS_STAGING_BYTES && CS_HOLD_BYTES < CS_RING_BYTES / 2, "the hold fits");

static bool fits(const cs_case *given, int64_t bytes, int64_t room)
{
    const int64_t labels = given->cells * cs_record_room(0, 0) + given->ranks * (int64_t)CS_LENGTH_BYTES;
    return given->widest <= CS_RING_SLOTS && (!bytes || bytes + labels <= room) &&
           ((CS_SERVES_SCATTERS >> given->tunable & 1) || !given->largest ||
            given->largest <=
                cs_hold_block_limit(given->ranks, given->cells, given->widest, CS_LENGTH_BYTES));
}

static bool can_ride(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    if (channel->has_desks)
        return cs_ride_fits(call);
    if (!channel->contacts || (call->own.flags & (CS_NO_STAGING | CS_NO_MEMORY | CS_NO_CELL_RING)) ||
        (call->shape->family == CS_REDUCE_SCATTER && cs_team_is_inter(channel->team)))
        return false;
    const cs_case own = cs_case_of(call, &call->own);
    return fits(&own, call->send.bytes - cs_flow_block(&call->send, channel->team->member)->bytes,
                channel->cell.size > 1 ? CS_RIDE_BYTES : LONE_RIDE_BYTES);
}

static void prepare(cs_call *call)
{
    /* Within one cell, shared_memory may have decided. */
    if (call->rides || call->channel->team->size == 1)
        return;
    cs_message_prepare(call);
    call->rides = can_ride(call);
    if (!call->rides)
        call->own.flags |= CS_NOT_RIDING;
}

static int64_t pack_records(const cs_call *call, char *to)
{
    const cs_roster *roster = &call->channel->roster;
    const int self = call->channel->team->member;
    int64_t bytes = 0;
    if (call->send.bytes > cs_flow_block(&call->send, self)->bytes)
        for (int step = 0; step < roster->cells; step++)
            bytes +=
                cs_record_pack(call, (roster->cell_of[self] + step) % roster->cells, INT64_MAX, to + bytes);
    return bytes;
}

void cs_relay_load(cs_call *call)
{
    const cs_channel *channel = call->channel;
    cs_hold *hold = (cs_hold *)cs_staging(call);
    if (channel->seat == 0) {
        cs_hold_empty(hold);
        call->line.hold = hold;
    }
    if (channel->cell.size == 1)
        hold->bytes = pack_records(call, hold->records);
    else
        call->line.ridden = (int)pack_records(
            call, cs_channel_tray(channel, channel->team->member, channel->tray_number + 1)->payload);
}

static void fold_records(const cs_call *call, const char *records, int64_t bytes)
{
    const cs_channel *channel = call->channel;
    const char **operands = (const char **)(cs_staging(call) + CS_STAGING_BYTES);
    for (const char *record = records; record < records + bytes; record += cs_label_of(record).bytes)
        operands[cs_label_of(record).source] = cs_record_block(channel, record);
    for (int seat = 0; seat < channel->cell.size; seat++) {
        const int member = channel->cell.members[seat];
        operands[member] = seat == channel->seat
                               ? NULL
                               : cs_record_block(channel, cs_relay_neighbours_record(channel, member));
    }
    cs_fold fold = cs_fold_begin(call, 0, call->receive.bytes, true);
    for (int member = channel->team->size - 1; member >= 0; member--)
        cs_fold_add(&fold, operands[member]);
    cs_fold_end(&fold);
}

static void unpack_records(const cs_call *call, const char *records, int64_t bytes)
{
    const cs_channel *channel = call->channel;
    cs_records_unpack(call, records, bytes);
    for (int seat = 0; seat < channel->cell.size; seat++) {
        const char *record =
            seat == channel->seat ? NULL : cs_relay_neighbours_record(channel, channel->cell.members[seat]);
        if (record)
            cs_records_unpack(call, record, cs_label_of(record).bytes);
    }
    cs_copy_own_block(call, 0, INT64_MAX);
}

static void unload(const cs_call *call, const char *records, int64_t bytes)
{
    if (!call->receive.bytes)
        return;
    if (call->shape->family == CS_REDUCE_SCATTER)
        fold_records(call, records, bytes);
    else
        unpack_records(call, records, bytes);
}

static void hand_out(const cs_call *call, const cs_hold *hold)
{
    cs_ring *ring = cs_bulletins_begin(call, call->channel->cell.size);
    cs_bulletin *arrivals = cs_bulletin_at(ring, 0);
    arrivals->bytes = hold->bytes;
    memcpy(arrivals->data, hold->records, (size_t)hold->bytes);
    for (int seat = 1; seat < call->channel->cell.size; seat++)
        cs_bulletin_show(call, ring, seat, seat);
}

static void run(const cs_call *call, const int64_t *parameters)
{
    (void)parameters;
    const cs_channel *channel = call->channel;
    const cs_hold *hold = call->line.hold;
    if (channel->team->size == 1) {
        cs_copy_own_block(call, 0, INT64_MAX);
    } else if (channel->has_desks) {
        cs_ride_unload(call);
    } else if (channel->seat == 0) {
        if (channel->cell.size > 1)
            hand_out(call, hold);
        unload(call, hold->records, hold->bytes);
    } else {
        cs_ring *ring = cs_bulletin_await(call, 0, channel->seat);
        unload(call, cs_bulletin_at(ring, 0)->data, cs_bulletin_at(ring, 0)->bytes);
        cs_bulletin_leave(ring, channel->seat);
    }
}

/* One leader does the work of its whole cell, and each hop copies a record four times. */
static double cost(const cs_case *given)
{
    if (!fits(given, (int64_t)cs_model_peers(given) * cs_min(given->largest, CS_HOLD_BYTES),
              given->widest > 1 ? CS_RIDE_BYTES : LONE_RIDE_BYTES))
        return INFINITY;
    const bool scatters = CS_SERVES_SCATTERS >> given->tunable & 1;
    const double sent = (double)(given->cells * cs_record_room(given->widest, given->largest));
    const double held = scatters ? sent : sent * given->widest;
    const double carried = scatters ? held : held * cs_doubling_levels(given->cells) / 2;
    return carried * (cs_machine.link + 4 * cs_machine.copy) + (2 * held + sent) * cs_machine.copy +
           given->ranks * cs_machine.block + cs_machine.handshake;
}

const cs_algorithm cs_algorithm_relay = {
    .offer = {.name = "relay",
              .serves = CS_SERVES_EXCHANGES | CS_SERVES_SCATTERS | CS_SERVES_REDUCTIONS,
              .help = "small blocks ride with the opening exchange, also between nodes"},
    .barred_by = CS_NOT_RIDING,
    .prepare = prepare,
    .run = run,
    .cost = cost,
};
