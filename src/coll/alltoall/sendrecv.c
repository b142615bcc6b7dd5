#include "coll/alltoall/sendrecv.h"

#include "coll/common/staging.h"

/* Enough to pack one piece while others travel. */
enum { PIECES_UNDER_WAY = 4 };

typedef struct {
    int member;
    const cs_block *block;
    int64_t posted; /* bytes */
    cs_in_flight queue;
} side;

static cs_progress progress(side *out, side *in, int64_t piece, bool in_place)
{
    const int64_t unsent = out->block->bytes - out->posted, unasked = in->block->bytes - in->posted;
    if (unasked > 0 && cs_in_flight_has_space(&in->queue) && (!in_place || in->posted < out->posted)) {
        cs_in_flight_receive(&in->queue, in->member, in->block, in->posted, cs_min(piece, unasked));
        in->posted += piece;
    } else if (unsent > 0 && cs_in_flight_has_space(&out->queue)) {
        cs_in_flight_send(&out->queue, out->member, out->block, out->posted, cs_min(piece, unsent), in_place);
        out->posted += piece;
    } else if (!cs_in_flight_complete(&in->queue) && !cs_in_flight_complete(&out->queue)) {
        return cs_in_flight_is_empty(&out->queue) && cs_in_flight_is_empty(&in->queue);
    }
    return CS_MOVED;
}

void cs_sendrecv_blocks(const cs_call *call, int to, int from)
{
    side out, in;
    out.block = cs_flow_block(&call->send, out.member = to);
    in.block = cs_flow_block(&call->receive, in.member = from);
    out.posted = in.posted = 0;
    const int64_t piece = cs_min(call->agreed.largest, CS_MESSAGE_BYTES);
    cs_staging_queue(&out.queue, call, CS_SENDING, PIECES_UNDER_WAY, piece);
    cs_staging_queue(&in.queue, call, CS_RECEIVING, PIECES_UNDER_WAY, piece);
    CS_WAIT(CS_WAIT_LIBRARY, NULL, progress(&out, &in, piece, call->in_place));
}
