/* Describing the calls that combine vectors. Each function needs the call's scratch, root and op, and returns
 * false where it has left a fault or a flag in the call. */
#ifndef CS_CALL_REDUCTIONS_H
#define CS_CALL_REDUCTIONS_H

#include "call/call.h"

/* The root expects one vector, which stands for all. */
bool cs_describe_reduce(cs_call *call);

/* Also the scans, whose ranks must agree in the same way. */
bool cs_describe_allreduce(cs_call *call);

/* Also sets call->kernel. */
bool cs_describe_reduce_scatter(cs_call *call);

#endif
