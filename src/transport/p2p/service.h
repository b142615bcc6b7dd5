/* Service collectives: blocking collectives for collshim's own use, among the members of a channel.
 *
 * They go by mail, so they need no communicator, and match or hold up nothing of the program's. All members
 * must be known to be on their way, since no watchdog runs. Ranks are members, across both groups of an
 * intercommunicator.
 */
#ifndef CS_TRANSPORT_P2P_SERVICE_H
#define CS_TRANSPORT_P2P_SERVICE_H

#include "transport/channel.h"

/* All members make the collectives of one channel and serial number in one order. */
typedef struct {
    const cs_team *team;
    uint64_t channel, serial;
} cs_service;

/* For blocking calls, which follow one another on a channel. */
static inline cs_service cs_service_of(const cs_channel *channel)
{
    return (cs_service){channel->team, channel->id, 0};
}

/* In place, for a predefined type and operation. */
void cs_service_allreduce(cs_service service, void *values, int count, MPI_Datatype type, MPI_Op op);

/* Whether all members pass true. */
bool cs_service_all(cs_service service, bool own);

void cs_service_bcast(cs_service service, void *data, size_t bytes, int root);

/* `all` has room for `bytes` from each member. */
void cs_service_allgather(cs_service service, const void *own, size_t bytes, void *all);

/* Step `distance` of an Alltoall, from 0 below the team's size: sends to the member that far ahead, and
 * receives from the one that far behind. The two of a pair agree on the bytes, which may be 0. */
void cs_service_shift(cs_service service, int distance, const void *send, size_t send_bytes, void *receive,
                      size_t receive_bytes);

#endif
