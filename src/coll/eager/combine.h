/* A Reduce or Allreduce inside the agreement: each leader combines its node group's operands, the leaders
 * combine their totals by recursive doubling, and the result comes down with the sum of the headers. */
#ifndef CS_COLL_EAGER_COMBINE_H
#define CS_COLL_EAGER_COMBINE_H

#include "call/call.h"

/* Whether the call may be combined before the verdict, which the program's own operations never are. */
static inline bool cs_can_combine(const cs_call *call)
{
    return call->op && call->vector.bytes && !(call->shape->traits & CS_SCANS);
}

/* Before the agreement. The vector fits the mailbox, or a chunk where the rank is alone in its node group. */
void cs_combine_copy_in(cs_call *call);

/* After the verdict. */
void cs_combine_copy_out(const cs_call *call);

#endif
