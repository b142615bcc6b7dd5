/* Describing the calls that move blocks as they are. Each function needs the call's scratch and root, and
 * returns false where it has left a fault or a flag in the call. */
#ifndef CS_CALL_MOVES_H
#define CS_CALL_MOVES_H

#include "call/call.h"

/* The three Alltoalls. */
bool cs_describe_exchange(cs_call *call);

/* A scatter, or with the two sides exchanged a gather. */
bool cs_describe_rooted(cs_call *call, bool scatters);

/* The root sends one block, which stands for all. */
bool cs_describe_broadcast(cs_call *call);

/* Every rank sends one block, which stands for all. */
bool cs_describe_allgather(cs_call *call);

#endif
