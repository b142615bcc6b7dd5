/* An exchange, a scatter or a gather through the members' FIFOs, pair by pair, for payloads that are not
 * eager. */
#ifndef CS_COLL_SHM_PIPELINE_H
#define CS_COLL_SHM_PIPELINE_H

#include "coll/common/cursor.h"

/* Moves the blocks between this rank and the others of its node group. Zeroed, it is done. */
typedef struct {
    cs_geometry geometry;
    cs_cursor sending, receiving;
} cs_pipeline;

void cs_pipeline_begin(cs_pipeline *pipeline, const cs_call *call, int64_t slot_bytes);

/* Moves at most one piece each way, and never waits. */
cs_progress cs_pipeline_progress(cs_pipeline *pipeline, const cs_call *call);

/* Moves the rest, and the rank's own block, of which `copied` bytes are copied. */
void cs_pipeline_finish(cs_pipeline *pipeline, const cs_call *call, int64_t copied);

/* A whole call on one node. */
void cs_pipeline_blocks(const cs_call *call, int64_t slot_bytes);

#endif
