#include "call/sides.h"

const char cs_hint_keep_sendbuf[] =
    "only the root of an intracommunicator may pass MPI_IN_PLACE; the others need a sendbuf.";

void cs_expect_own_block(cs_call *call, cs_group peers)
{
    call->receive = call->send;
    call->receive.peers = peers;
    call->receive.ordered = true;
    call->receive.bytes = 0;
}

bool cs_refuse_in_place(cs_call *call, const cs_flow *flow, const char *where, const char *hint)
{
    return cs_call_fault(call, CS_CODE_IN_PLACE_INVALID, flow->shape->buffer, -1, hint,
                         "passes MPI_IN_PLACE %s", where);
}

bool cs_read_in_place(cs_call *call)
{
    const cs_team *team = call->channel->team;
    const bool inter = cs_team_is_inter(team);
    /* MPI ignores the sendbuf of an intercommunicator's root, and the recvbuf of an Exscan's rank 0. */
    const bool sends = !inter || call->root != team->member;
    const bool receives = !(call->shape->traits & CS_EXCLUSIVE) || team->member != 0;
    call->in_place = sends && call->arguments->send.buffer == MPI_IN_PLACE;
    if ((receives || call->in_place) && call->arguments->receive.buffer == MPI_IN_PLACE)
        return cs_refuse_in_place(
            call, &call->receive, "as the receive buffer",
            "in this call MPI_IN_PLACE stands for sendbuf, and the data is in recvbuf.");
    if (call->in_place && inter)
        return cs_refuse_in_place(call, &call->send, "on an intercommunicator",
                                  "an intercommunicator's calls need separate send and receive buffers.");
    return true;
}
