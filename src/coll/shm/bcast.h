/* Broadcasts through the FIFOs: each piece is copied in once, for all its readers. */
#ifndef CS_COLL_SHM_BCAST_H
#define CS_COLL_SHM_BCAST_H

#include "call/call.h"
#include "transport/shm/multicast.h"

/* Collective over the node group: opens a multicast for blocks of up to `largest` bytes. */
cs_multicast cs_shm_bcast_open(const cs_call *call, int64_t largest);

/* These two pass `bytes` of a block's stream from `offset` on, as the pieces from *piece on, and advance
 * that. */
void cs_shm_bcast_send(const cs_multicast *multicast, int64_t *piece, const cs_block *block, int64_t offset,
                       int64_t bytes, int readers);
void cs_shm_bcast_receive(const cs_call *call, const cs_multicast *multicast, int64_t *piece, int writer,
                          const cs_block *block, int64_t offset, int64_t bytes);

/* Collective over the node group: the block of the member `root` goes into the others'. */
void cs_shm_bcast(const cs_call *call, const cs_block *block, int root);

/* A whole Bcast or Allgather(v) on an intranode channel. */
void cs_shm_bcast_all(const cs_call *call, int64_t slot_bytes);

#endif
