/* The carrier carries parcels to and from aggregators on other nodes, as messages on the private world. */
#ifndef CS_IO_CARRIER_H
#define CS_IO_CARRIER_H

#include "io/parcel.h"
#include "transport/channel.h"

enum {
    CS_CARRIER_BAGS = 4,
    CS_BAG_BYTES = 256 * CS_KIB,
    CS_CARRIER_ROOM = 2 * CS_CARRIER_BAGS * CS_BAG_BYTES
};

/* Bags that are used in turn, each with the messages that it is part of. */
typedef struct {
    char *room;
    int64_t taken, returned;
    MPI_Request requests[CS_CARRIER_BAGS][2];
} cs_bags;

typedef struct {
    const cs_channel *channel;
    cs_bags out, in;
} cs_carrier;

cs_carrier cs_carrier_start(const cs_channel *channel, char *room);

/* An empty parcel of CS_BAG_BYTES, or NULL while all are under way; and sending it, once it is filled. */
cs_parcel *cs_carrier_blank(const cs_carrier *carrier);
void cs_carrier_send(cs_carrier *carrier, int member);

/* The oldest parcel that was sent, once it has gone and any data that it asked for is in it; else NULL. It
 * stays until the next is filled. */
cs_parcel *cs_carrier_returned(cs_carrier *carrier);

/* A parcel from any member, or NULL; and finishing with it, which sends back the data that it asked for. */
cs_parcel *cs_carrier_receive(cs_carrier *carrier);
void cs_carrier_answer(cs_carrier *carrier);

/* Whether all answers have gone. */
bool cs_carrier_has_answered(cs_carrier *carrier);

static inline bool cs_carrier_all_returned(const cs_carrier *carrier)
{
    return carrier->out.taken == carrier->out.returned;
}

#endif
