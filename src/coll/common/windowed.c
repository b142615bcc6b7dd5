#include "coll/common/windowed.h"

#include "coll/common/copy_out.h"
#include "coll/common/cursor.h"
#include "coll/shm/pair_fifo.h"
#include "coll/shm/pipeline.h"

typedef struct {
    const cs_call *call;
    bool overwrites;
    cs_cursor sending, receiving;
    cs_in_flight out, in;
    cs_pipeline local;
    int64_t copied; /* of the rank's own block, which fills the time in which it would wait */
} task;

/* A few pieces at a time, since a message may need this rank to answer its handshake. */
static bool move_local_pieces(task *at)
{
    enum { MOST_PIECES = 8 };
    int pieces = 0;
    while (pieces < MOST_PIECES && cs_pipeline_progress(&at->local, at->call) == CS_MOVED)
        pieces++;
    return pieces > 0;
}

/* CS_DONE once all messages are; local blocks may be left. */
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
    const bool moved_locally = move_local_pieces(at);
    const bool received = cs_in_flight_complete(&at->in) != NULL;
    if (cs_in_flight_complete(&at->out) || received || moved_locally)
        return CS_MOVED;
    at->copied = cs_copy_own_block(at->call, at->copied, CS_MESSAGE_BYTES);
    return CS_IDLE;
}

/* The peers that the cursors leave out are served through the FIFOs. */
static void run(const cs_call *call, cs_cursor sending, cs_cursor receiving, int64_t width, int64_t copied)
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
    at.local = (cs_pipeline){0};
    if (sending.peers == CS_REMOTE_PEERS)
        cs_pipeline_begin(&at.local, call, cs_slot_bytes(0));
    CS_WAIT(CS_WAIT_LIBRARY, NULL, progress(&at));
    cs_pipeline_finish(&at.local, call, at.copied);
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

static void move_blocks(const cs_call *call, cs_peer_set peers, int64_t width, int64_t segment_bytes,
                        int64_t skipped_bytes)
{
    const int64_t piece = cs_min(call->agreed.largest, segment_for(call, segment_bytes));
    run(call, cs_cursor_start(call->channel, peers, &call->send, piece, skipped_bytes),
        cs_cursor_start(call->channel, peers, &call->receive, piece, skipped_bytes), width, 0);
}

/* The peers whose blocks go by message. On one node that is all, or this would be `shared_memory`. And a
 * scatter's root has enough to do: the library lets its local peers copy their blocks themselves. */
static cs_peer_set peers_for(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    const bool has_fifos = channel->node_group.size > 1 && !(call->agreed.flags & CS_NO_FIFO);
    return has_fifos && !channel->is_intranode && call->shape->family == CS_EXCHANGE ? CS_REMOTE_PEERS
                                                                                     : CS_ALL_PEERS;
}

void cs_windowed_sendrecv(const cs_call *call, int to, int from)
{
    enum { IN_FLIGHT = 4 }; /* enough to pack one piece while others travel */
    const cs_team *team = call->channel->team;
    const int64_t piece = cs_min(call->agreed.largest, CS_MESSAGE_BYTES);
    run(call, cs_cursor_of_peer(call->channel, &call->send, piece, to),
        cs_cursor_of_peer(call->channel, &call->receive, piece, from), IN_FLIGHT,
        cs_flow_block(&call->receive, team->member)->bytes);
}

void cs_windowed_run(const cs_call *call, const int64_t *parameters)
{
    move_blocks(call, peers_for(call), parameters[0], parameters[1], 0);
}

void cs_windowed_rest(const cs_call *call, int64_t forwarded_bytes)
{
    if (call->agreed.largest > forwarded_bytes)
        move_blocks(call, CS_ALL_PEERS, CS_WINDOW_PRESET, 0, forwarded_bytes);
    else
        cs_copy_own_block(call, 0, INT64_MAX);
}

double cs_windowed_cost(const cs_case *given)
{
    return cs_model_direct(given, CS_WINDOW_PRESET);
}
