/* What `auto` takes among the algorithms that use messages. It reads agreed values only, and calls no MPI. */
#ifndef CS_COLL_AUTO_H
#define CS_COLL_AUTO_H

#include "coll/algorithm.h"

/* Up to so many ranks the choice follows measurements, and above them the cost model. */
enum { CS_MEASURED_RANKS = 8 };

/* An algorithm that can serve the call, or NULL for the library. Without CS_NOT_EAGER the payloads could be
 * sent eagerly, and the answer says whether they should be. */
const cs_algorithm *cs_auto_choose(const cs_case *given);

#endif
