/* `adapt`: `auto` corrects its choice from the times of the running job.
 *
 * Member 0 alone decides (trials.h). It announces the algorithm in the header of each call, so no rank holds
 * anything in which it could differ from the others. The same field brings it the time of the last call: the
 * agreement on the rank that came last, which waited for nobody, and the longest that a rank then took.
 */
#ifndef CS_CORE_SELECT_ADAPT_H
#define CS_CORE_SELECT_ADAPT_H

#include "core/select/select.h"

/* A communicator's. Starts as zeros. */
typedef struct {
    /* By tunable, bit n: a call whose blocks have n bits here was last told to be eager where `auto` would
     * not be, or the other way round. A rank must know that before the agreement. To be wrong costs only
     * time. */
    uint32_t reversed[CS_TUNABLE_COUNT];
    uint32_t last_times; /* this rank's part of the next announcement */
    uint32_t calls;
    uint64_t began;
    struct cs_adapt_classes *classes; /* on member 0, once there have been some calls; for free() */
} cs_adaptation;

/* For a call that `adapts`: before its payload is packed, */
void cs_adapt_announce(cs_adaptation *adaptation, cs_call *call);

/* and once its data has moved. The agreement ended at `agreed_at`. */
void cs_adapt_learn(cs_adaptation *adaptation, const cs_call *call, const cs_selection *selection,
                    uint64_t agreed_at, uint64_t now);

#endif
