#include "coll/common/windowed.h"

#include "coll/common/copy_out.h"
#include "coll/common/cursor.h"

typedef struct {
    const cs_call *call;
    bool overwrites;
    cs_cursor sending, receiving;
    cs_in_flight out, in;
    int64_t copied; /* of the rank's own block, which fills the time in which it would wait */
} task;

static cs_progress progress(task *at)
{
    cs_cursor *sending = &at->sending, *receiving = &at->receiving;
    for (; cs_in_flight_has_space(&at->in) && cs_cursor_may_receive(at->call, receiving, sending);
         cs_cursor_advance(receiving))
        cs_in_flight_receive(&at->in, receiving->peer, receiving->block, cs_cursor_offset(receiving),
                             cs_cursor_bytes(receiving));
    if (sending->block && cs_in_flight_has_space(&at->out)) {
        cs_in_flight_send(&at->out, sending->peer, sending->block, cs_cursor_offset(sending),
                          cs_cursor_bytes(sending), at->overwrites);
        cs_cursor_advance(sending);
        return CS_MOVED;
    }
    if (!receiving->block && cs_in_flight_is_empty(&at->out) && cs_in_flight_is_empty(&at->in))
        return CS_DONE;
    const bool received = cs_in_flight_complete(&at->in) != NULL;
    if (cs_in_flight_complete(&at->out) || received)
        return CS_MOVED;
    at->copied = cs_copy_own_block(at->call, at->copied, CS_MESSAGE_BYTES);
    return CS_IDLE;
}

/* Returns `copied` as it then stands. */
static int64_t run(const cs_call *call, cs_cursor sending, cs_cursor receiving, int64_t width, int64_t copied)
{
    task at;
    at.call = call;
    at.overwrites = call->in_place && call->receive.bytes;
    at.sending = sending;
    at.receiving = receiving;
    at.copied = copied;
    cs_staging_queue(&at.out, call, CS_SENDING, width,
                     call->send.ordered && !at.overwrites ? 0 : sending.piece_bytes);
    cs_staging_queue(&at.in, call, CS_RECEIVING, width, call->receive.ordered ? 0 : sending.piece_bytes);
    CS_WAIT(CS_WAIT_LIBRARY, NULL, progress(&at));
    return at.copied;
}

/* Short segments need no rendezvous over TCP, and one that is packed first stays in the cache. But where
 * ranks share a node, another's messages fill the time of a handshake, and each message more only costs. */
static int64_t segment_for(const cs_call *call, int64_t parameter)
{
    enum { LEAST_BYTES = 4 * CS_KIB };
    if (parameter)
        return cs_max(parameter, LEAST_BYTES);
    return call->channel->node_map.max_ppn > 1 ? CS_MIB : CS_FRAGMENT_BYTES;
}

static void move_blocks(const cs_call *call, int64_t width, int64_t segment_bytes, int64_t skipped_bytes)
{
    const cs_team *team = call->channel->team;
    const int64_t piece = cs_min(call->agreed.largest, segment_for(call, segment_bytes));
    const int64_t copied = run(call, cs_cursor_start(team, &call->send, piece, skipped_bytes),
                               cs_cursor_start(team, &call->receive, piece, skipped_bytes), width, 0);
    cs_copy_own_block(call, copied, INT64_MAX);
}

void cs_windowed_sendrecv(const cs_call *call, int to, int from)
{
    enum { IN_FLIGHT = 4 }; /* enough to pack one piece while others travel */
    const cs_team *team = call->channel->team;
    const int64_t piece = cs_min(call->agreed.largest, CS_MESSAGE_BYTES);
    run(call, cs_cursor_of_peer(team, &call->send, piece, to),
        cs_cursor_of_peer(team, &call->receive, piece, from), IN_FLIGHT,
        cs_flow_block(&call->receive, team->member)->bytes);
}

void cs_windowed_run(const cs_call *call, const int64_t *parameters)
{
    move_blocks(call, parameters[0], parameters[1], 0);
}

void cs_windowed_rest(const cs_call *call, int64_t forwarded_bytes)
{
    if (call->agreed.largest > forwarded_bytes)
        move_blocks(call, CS_WINDOW_PRESET, 0, forwarded_bytes);
    else
        cs_copy_own_block(call, 0, INT64_MAX);
}

double cs_windowed_cost(const cs_case *given)
{
    return cs_model_direct(given, CS_WINDOW_PRESET);
}
