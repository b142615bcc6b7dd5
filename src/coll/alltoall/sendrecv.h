/* One round of an exchange in which a rank has one peer at a time in each direction. */
#ifndef CS_COLL_ALLTOALL_SENDRECV_H
#define CS_COLL_ALLTOALL_SENDRECV_H

#include "call/call.h"

/* Sends the block for `to` and receives the one from `from`, in pieces. In place, the two are one member. */
void cs_sendrecv_blocks(const cs_call *call, int to, int from);

#endif
