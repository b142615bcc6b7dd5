#include "coll/alltoall/sendrecv.h"

#include "coll/common/in_flight.h"

/* Enough to pack one piece while others travel. */
enum { PIECES_UNDER_WAY = 4 };

void cs_sendrecv_blocks(const cs_call *call, int to, int from)
{
    const cs_block *leaving = cs_flow_block(&call->send, to), *coming = cs_flow_block(&call->receive, from);
    if (!leaving->bytes && !coming->bytes)
        return;
    const int64_t piece = cs_min(call->agreed.largest, CS_MESSAGE_BYTES);
    cs_in_flight out, in;
    cs_in_flight_open(&out, call, CS_SENDING, PIECES_UNDER_WAY, piece);
    cs_in_flight_open(&in, call, CS_RECEIVING, PIECES_UNDER_WAY, piece);
    int64_t sent = 0, asked = 0;
    unsigned pauses = 0;
    while (sent < leaving->bytes || asked < coming->bytes || !cs_in_flight_is_empty(&out) ||
           !cs_in_flight_is_empty(&in)) {
        if (asked < coming->bytes && cs_in_flight_has_space(&in) && (!call->in_place || asked < sent)) {
            cs_in_flight_receive(&in, from, coming, asked, cs_min(piece, coming->bytes - asked));
            asked += piece;
        } else if (sent < leaving->bytes && cs_in_flight_has_space(&out)) {
            cs_in_flight_send(&out, to, leaving, sent, cs_min(piece, leaving->bytes - sent), call->in_place);
            sent += piece;
        } else if (cs_in_flight_complete(&in) || cs_in_flight_complete(&out)) {
            pauses = 0;
        } else {
            cs_pause_between_tests(&pauses);
        }
    }
}
