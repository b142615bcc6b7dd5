/* A Reduce, Allreduce or scan through the FIFOs, with the work spread over the node group.
 *
 * In each step the next part of the vector is cut into chunks, one for each owner. Every rank multicasts that
 * part. An owner combines its chunk from all, and multicasts the result, or for a scan every rank's.
 */
#ifndef CS_COLL_SHM_ALLREDUCE_H
#define CS_COLL_SHM_ALLREDUCE_H

#include "coll/shm/pair_fifo.h"

/* Whether a slot holds an element of the reduction; for a scan, one for each rank. */
bool cs_shm_can_allreduce(const cs_call *call);

enum { CS_NO_ROOT = -1 };

/* Collective over the node group. Combines the ranks' `vector` into the `result` of the local rank `root`, or
 * of all. `result` is NULL on a rank that gets none, and may be its `vector`. */
void cs_shm_allreduce(const cs_call *call, const cs_block *vector, const cs_block *result, int root,
                      int64_t slot_bytes);

#endif
