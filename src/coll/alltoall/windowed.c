/* Windowed exchange. A rank meets its peers in the order of a tournament, skips empty blocks, and keeps a
 * window of nonblocking messages under way in each direction. Blocks are cut into messages of 1 MiB, or 256
 * KiB in place.
 *
 * Serves:  any layout, any number of ranks and nodes, in place or not.
 * Cost:    a message for each block that is not empty, each byte moved once; at most 8 MiB of scratch memory,
 *          for blocks that are not dense or are sent in place.
 * Best at: medium and large blocks, and sparse exchanges, between nodes.
 */
#include "coll/alltoall/windowed.h"

#include "coll/common/copy_out.h"
#include "coll/common/cursor.h"

static void move_blocks(const cs_call *call, int64_t width, int64_t skipped_bytes)
{
    /* Each piece costs a handshake. In place it is copied first, and should stay in the cache. */
    const bool swaps = call->shape->family == CS_EXCHANGE && (call->agreed.flags & CS_IN_PLACE);
    const int64_t piece_bytes = cs_min(call->agreed.largest, swaps ? CS_MESSAGE_BYTES : CS_MIB);
    const bool overwrites = call->in_place && call->receive.bytes;
    cs_cursor sending = cs_cursor_start_above(call->channel->team, &call->send, piece_bytes, skipped_bytes);
    cs_cursor receiving =
        cs_cursor_start_above(call->channel->team, &call->receive, piece_bytes, skipped_bytes);
    cs_in_flight out, in;
    cs_in_flight_open(&out, call, CS_SENDING, width, call->send.ordered && !overwrites ? 0 : piece_bytes);
    cs_in_flight_open(&in, call, CS_RECEIVING, width, call->receive.ordered ? 0 : piece_bytes);
    int64_t copied = 0;
    unsigned pauses = 0;
    while (sending.block || receiving.block || !cs_in_flight_is_empty(&out) || !cs_in_flight_is_empty(&in)) {
        for (; cs_in_flight_has_space(&in) && cs_cursor_may_receive(call, &receiving, &sending);
             cs_cursor_advance(&receiving))
            cs_in_flight_receive(&in, receiving.peer, receiving.block, cs_cursor_offset(&receiving),
                                 cs_cursor_bytes(&receiving));
        if (sending.block && cs_in_flight_has_space(&out)) {
            cs_in_flight_send(&out, sending.peer, sending.block, cs_cursor_offset(&sending),
                              cs_cursor_bytes(&sending), overwrites);
            cs_cursor_advance(&sending);
            continue;
        }
        bool received = cs_in_flight_complete(&in) != NULL;
        if (cs_in_flight_complete(&out) || received) {
            pauses = 0;
            continue;
        }
        copied = cs_copy_own_block(call, copied, CS_MESSAGE_BYTES);
        cs_pause_between_tests(&pauses);
    }
    cs_copy_own_block(call, copied, INT64_MAX);
}

void cs_windowed_run(const cs_call *call, const int64_t *parameters)
{
    move_blocks(call, parameters[0], 0);
}

void cs_windowed_rest(const cs_call *call, int64_t forwarded_bytes)
{
    if (call->agreed.largest > forwarded_bytes)
        move_blocks(call, CS_IN_FLIGHT_PRESET, forwarded_bytes);
    else
        cs_copy_own_block(call, 0, INT64_MAX);
}

double cs_windowed_cost(const cs_case *given)
{
    return cs_model_direct(given, CS_IN_FLIGHT_PRESET);
}

const cs_algorithm cs_algorithm_windowed = {
    .offer = {.name = "windowed",
              .serves = CS_SERVES_EXCHANGES,
              .help = "a window of nonblocking messages, peer after peer, that skips empty blocks",
              .parameters = {CS_WINDOW_PARAMETER}},
    .barred_by = CS_NO_STAGING,
    .prepare = cs_message_prepare,
    .run = cs_windowed_run,
    .cost = cs_windowed_cost,
};
