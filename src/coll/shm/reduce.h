/* A reduction through the members' FIFOs, for payloads that are not eager. In each step a rank reduces one
 * chunk of its result, from all peers at once. */
#ifndef CS_COLL_SHM_REDUCE_H
#define CS_COLL_SHM_REDUCE_H

#include "call/call.h"

/* Whether a FIFO has slots for every peer that each hold an element of the reduction. */
bool cs_shm_can_reduce(const cs_call *call);
void cs_shm_reduce(const cs_call *call, int64_t slot_bytes);

#endif
