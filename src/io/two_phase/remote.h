/* The carrier carries parcels to and from aggregators on other nodes, as messages on the private world. */
#ifndef CS_IO_TWO_PHASE_REMOTE_H
#define CS_IO_TWO_PHASE_REMOTE_H

#include "io/two_phase/fragment.h"
#include "transport/channel.h"

enum { CS_REMOTE_BAGS = 4, CS_BAG_BYTES = 256 * CS_KIB, CS_REMOTE_ROOM = 2 * CS_REMOTE_BAGS * CS_BAG_BYTES };

/* Bags that are used in turn, each with the messages that it is part of. */
typedef struct {
    char *room;
    int64_t taken, returned;
    MPI_Request requests[CS_REMOTE_BAGS][2];
} cs_bags;

typedef struct {
    const cs_channel *channel;
    cs_bags out, in;
} cs_remote;

cs_remote cs_remote_start(const cs_channel *channel, char *room);

/* An empty parcel of CS_BAG_BYTES, or NULL while all are under way; and sending it, once it is filled. */
cs_fragment *cs_remote_blank(const cs_remote *remote);
void cs_remote_send(cs_remote *remote, int member);

/* The oldest parcel that was sent, once it has gone and any data that it asked for is in it; else NULL. It
 * stays until the next is filled. */
cs_fragment *cs_remote_returned(cs_remote *remote);

/* A parcel from any member, or NULL; and finishing with it, which sends back the data that it asked for. */
cs_fragment *cs_remote_receive(cs_remote *remote);
void cs_remote_answer(cs_remote *remote);

/* Whether all answers have gone. */
bool cs_remote_has_answered(cs_remote *remote);

static inline bool cs_remote_all_returned(const cs_remote *remote)
{
    return remote->out.taken == remote->out.returned;
}

#endif
