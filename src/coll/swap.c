#include "coll/swap.h"

#include "coll/window.h"

/* Enough to pack one piece while others travel. */
enum { PIECES_UNDER_WAY = 4 };

void cs_swap(const cs_call *call, int to, int from)
{
    const cs_block *leaving = cs_flow_block(&call->send, to), *coming = cs_flow_block(&call->receive, from);
    if (!leaving->bytes && !coming->bytes)
        return;
    const int64_t piece = cs_min(call->agreed.largest, CS_MESSAGE_BYTES);
    cs_window out, in;
    cs_window_open(&out, call, CS_SENDING, PIECES_UNDER_WAY, piece);
    cs_window_open(&in, call, CS_RECEIVING, PIECES_UNDER_WAY, piece);
    int64_t sent = 0, asked = 0;
    unsigned pauses = 0;
    while (sent < leaving->bytes || asked < coming->bytes || !cs_window_is_empty(&out) ||
           !cs_window_is_empty(&in)) {
        if (asked < coming->bytes && cs_window_has_room(&in) && (!call->in_place || asked < sent)) {
            cs_window_receive(&in, from, coming, asked, cs_min(piece, coming->bytes - asked));
            asked += piece;
        } else if (sent < leaving->bytes && cs_window_has_room(&out)) {
            cs_window_send(&out, to, leaving, sent, cs_min(piece, leaving->bytes - sent), call->in_place);
            sent += piece;
        } else if (cs_window_complete(&in) || cs_window_complete(&out)) {
            pauses = 0;
        } else {
            cs_pause_between_tests(&pauses);
        }
    }
}
