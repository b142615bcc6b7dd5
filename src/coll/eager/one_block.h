/* The eager protocol of the one-block calls within a node group: a rank copies its block into its mailbox
 * once, before it posts the call header, and all who want it read it there. */
#ifndef CS_COLL_EAGER_ONE_BLOCK_H
#define CS_COLL_EAGER_ONE_BLOCK_H

#include "call/call.h"

/* Whether `operands` of that size are few enough for one rank to combine them all. */
static inline bool cs_operands_are_eager(int operands, int64_t bytes)
{
    return bytes <= CS_EAGER_BYTES && (operands - 1) * bytes <= CS_EAGER_BYTES;
}

/* On an intranode channel: sets call->copy_in, or raises CS_NOT_EAGER. */
void cs_one_block_prepare(cs_call *call);

/* After the verdict, where every member's block was eager: unpacks or reduces them. */
void cs_one_block_copy_out(const cs_call *call);

#endif
