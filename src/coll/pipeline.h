/* Pipelines through the members' rings, for payloads that do not ride. */
#ifndef CS_COLL_PIPELINE_H
#define CS_COLL_PIPELINE_H

#include "call/call.h"

/* Exchanges and scatters. */
void cs_pipeline_blocks(const cs_call *call);

/* Whether a ring can hold an element of the reduction for every peer, twice. */
bool cs_pipeline_can_reduce(const cs_call *call);
void cs_pipeline_reduce(const cs_call *call);

#endif
