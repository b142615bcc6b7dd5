/* Windowed exchange. A rank meets its peers in the order of a tournament, skips empty blocks, and keeps a
 * window of nonblocking messages under way in each direction. Blocks are cut into messages of 256 KiB.
 *
 * Serves:  any layout, any number of ranks and nodes, in place or not.
 * Cost:    a message for each block that is not empty, each byte moved once; at most 8 MiB of scratch memory,
 * for blocks that are not dense or are sent in place. Best at: medium and large blocks, and sparse exchanges,
 * between nodes.
 */
#include "coll/windowed.h"

#include "coll/cursor.h"

void cs_windowed_prepare(cs_call *call)
{
    cs_window_prepare(call, CS_MESSAGE_BYTES);
}

void cs_windowed_run(const cs_call *call, const int64_t *parameters)
{
    const int64_t piece_bytes = cs_min(call->agreed.largest, CS_MESSAGE_BYTES);
    const bool overwrites = call->in_place && call->receive.bytes;
    cs_cursor sending = cs_cursor_start(call->channel->team, &call->send, piece_bytes);
    cs_cursor receiving = cs_cursor_start(call->channel->team, &call->receive, piece_bytes);
    cs_window out, in;
    cs_window_open(&out, call, CS_SENDING, parameters[0], piece_bytes);
    cs_window_open(&in, call, CS_RECEIVING, parameters[0], piece_bytes);
    int64_t copied = 0;
    unsigned pauses = 0;
    while (sending.block || receiving.block || !cs_window_is_empty(&out) || !cs_window_is_empty(&in)) {
        for (; cs_window_has_room(&in) && cs_cursor_may_receive(call, &receiving, &sending);
             cs_cursor_advance(&receiving))
            cs_window_receive(&in, receiving.peer, receiving.block, cs_cursor_offset(&receiving),
                              cs_cursor_bytes(&receiving));
        if (sending.block && cs_window_has_room(&out)) {
            cs_window_send(&out, sending.peer, sending.block, cs_cursor_offset(&sending),
                           cs_cursor_bytes(&sending), overwrites);
            cs_cursor_advance(&sending);
            continue;
        }
        bool received = cs_window_complete(&in) != NULL;
        if (cs_window_complete(&out) || received) {
            pauses = 0;
            continue;
        }
        copied = cs_copy_own_block(call, copied, CS_MESSAGE_BYTES);
        cs_pause_between_tests(&pauses);
    }
    cs_copy_own_block(call, copied, INT64_MAX);
}

const cs_algorithm cs_algorithm_windowed = {
    .offer = {.name = "windowed",
              .serves = CS_SERVES_EXCHANGES,
              .help = "a window of nonblocking messages, peer after peer, that skips empty blocks",
              .parameters = {CS_WINDOW_PARAMETER}},
    .barred_by = CS_NO_STAGING,
    .prepare = cs_windowed_prepare,
    .run = cs_windowed_run,
};
