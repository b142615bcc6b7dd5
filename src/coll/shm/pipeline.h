/* An exchange, a scatter or a gather through the members' FIFOs, pair by pair, for payloads that are not
 * eager. */
#ifndef CS_COLL_SHM_PIPELINE_H
#define CS_COLL_SHM_PIPELINE_H

#include "call/call.h"

void cs_pipeline_blocks(const cs_call *call, int64_t slot_bytes);

#endif
