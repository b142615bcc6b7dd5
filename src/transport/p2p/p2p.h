/* Point-to-point messages between the members of an attached channel, on the private world. Those with one
 * tag between two members keep their order. */
#ifndef CS_TRANSPORT_P2P_P2P_H
#define CS_TRANSPORT_P2P_P2P_H

#include "base/real.h"
#include "datatype/block.h"
#include "transport/channel.h"
#include "transport/wait.h"

/* A message whose length its receiver does not know goes in fragments, which TCP sends without a rendezvous.
 * Only its last is not full. */
enum { CS_FRAGMENT_BYTES = 62 * CS_KIB };

static inline int cs_p2p_tag(const cs_channel *channel, cs_tag tag)
{
    return channel->first_tag + (int)tag;
}

static inline void cs_p2p_isend(const cs_channel *channel, cs_tag tag, int member, const void *from,
                                int64_t bytes, MPI_Request *request)
{
    cs_real.Isend(from, (int)bytes, MPI_BYTE, channel->team->world_ranks[member], cs_p2p_tag(channel, tag),
                  cs_world.comm, request);
}

static inline void cs_p2p_irecv(const cs_channel *channel, cs_tag tag, int member, void *to, int64_t capacity,
                                MPI_Request *request)
{
    cs_real.Irecv(to, (int)capacity, MPI_BYTE, channel->team->world_ranks[member], cs_p2p_tag(channel, tag),
                  cs_world.comm, request);
}

/* A block of the program's, which the library packs or unpacks by its type's handle. */
void cs_p2p_isend_block(const cs_block *block, int world_rank, int tag, MPI_Request *request);
void cs_p2p_irecv_block(const cs_block *block, int world_rank, int tag, MPI_Request *request);

/* Receives a message from any member, if one has come. */
bool cs_p2p_try_receive(const cs_channel *channel, cs_tag tag, void *to, int64_t capacity);

static inline bool cs_p2p_test(MPI_Request *request, MPI_Status *status)
{
    int done;
    cs_real.Test(request, &done, status);
    return done;
}

/* Any of them may be MPI_REQUEST_NULL. */
void cs_p2p_waitall(MPI_Request *requests, int count);

/* Where the watchdog gives up, cancels the receive and returns false. */
static CS_INLINE bool cs_p2p_wait_receive(MPI_Request *request, MPI_Status *status, cs_watchdog *watchdog)
{
    if (CS_WAIT(CS_WAIT_LIBRARY, watchdog, cs_p2p_test(request, status)))
        return true;
    cs_real.Cancel(request);
    cs_real.Wait(request, MPI_STATUS_IGNORE);
    return false;
}

/* Waits for a receive, and returns its bytes. */
int64_t cs_p2p_wait_bytes(MPI_Request *request);

#endif
