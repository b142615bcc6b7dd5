/* The windowed algorithm, for those that are special cases of it. */
#ifndef CS_COLL_ALLTOALL_WINDOWED_H
#define CS_COLL_ALLTOALL_WINDOWED_H

#include "coll/algorithm.h"
#include "coll/common/in_flight.h"

/* parameters[0] is CS_WINDOW_PARAMETER. */
void cs_windowed_run(const cs_call *call, const int64_t *parameters);
double cs_windowed_cost(const cs_case *given);

/* For an algorithm that has forwarded the blocks of up to `forwarded_bytes`: moves the others, and the rank's
 * own. */
void cs_windowed_rest(const cs_call *call, int64_t forwarded_bytes);

#endif
