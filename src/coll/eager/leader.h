/* A leader's part in `relay`: it holds bundles during the agreement, and then shows its node group those that
 * have arrived. */
#ifndef CS_COLL_EAGER_LEADER_H
#define CS_COLL_EAGER_LEADER_H

#include "coll/eager/aggregation.h"

/* Before the agreement, on every rank. Returns a leader's empty aggregation buffer, which lies in the first
 * half of the staging buffer. */
cs_aggregation *cs_leader_begin(cs_call *call);

/* Collective over the node group, after the verdict. Calls `copy_out` on each rank that receives something.
 */
void cs_leader_deliver(const cs_call *call,
                       void (*copy_out)(const cs_call *call, const char *bundles, int64_t bytes));

#endif
