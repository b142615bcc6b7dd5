/* Messages between the members of a call, on the private world. Between two members they keep their order. */
#ifndef CS_COLL_COMMON_MESSAGE_H
#define CS_COLL_COMMON_MESSAGE_H

#include "call/call.h"

enum {
    CS_MESSAGE_BYTES = 256 * CS_KIB,
    CS_STAGING_BYTES = 4 * CS_MIB, /* for each direction */
};

/* The `prepare` of every algorithm that uses messages. The staging buffer then holds 2 x CS_STAGING_BYTES,
 * and at least four elements of a reduction. */
void cs_message_prepare(cs_call *call);

static inline char *cs_staging(const cs_call *call)
{
    return call->workspace->staging.start;
}

static inline void cs_message_send(const cs_channel *channel, int member, const char *from, int64_t bytes,
                                   MPI_Request *request)
{
    PMPI_Isend(from, (int)bytes, MPI_BYTE, channel->team->world_ranks[member], channel->endpoints[member].tag,
               cs_world.comm, request);
}

static inline void cs_message_receive(const cs_channel *channel, int member, char *to, int64_t most_bytes,
                                      MPI_Request *request)
{
    PMPI_Irecv(to, (int)most_bytes, MPI_BYTE, channel->team->world_ranks[member],
               channel->endpoints[channel->team->member].tag, cs_world.comm, request);
}

/* Any of them may be MPI_REQUEST_NULL. */
void cs_messages_await(MPI_Request *requests, int count);

/* Waits for a receive, and returns its bytes. */
int64_t cs_message_await_bytes(MPI_Request *request);

#endif
