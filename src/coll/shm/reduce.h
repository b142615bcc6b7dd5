/* A reduction through the members' rings, for payloads that do not ride. In each step a rank folds one
 * stretch of its result, from all peers at once. */
#ifndef CS_COLL_SHM_REDUCE_H
#define CS_COLL_SHM_REDUCE_H

#include "call/call.h"

/* Whether a ring can hold an element of the reduction in every lane. */
bool cs_shm_can_reduce(const cs_call *call);
void cs_shm_reduce(const cs_call *call);

#endif
