/* The courier carries parcels to and from aggregators on other nodes, as messages on the file's own
 * communicator. */
#ifndef CS_IO_COURIER_H
#define CS_IO_COURIER_H

#include "io/parcel.h"

enum {
    CS_COURIER_BAGS = 4,
    CS_BAG_BYTES = 256 * CS_KIB,
    CS_COURIER_ROOM = 2 * CS_COURIER_BAGS * CS_BAG_BYTES
};

/* Bags that are used in turn, each with the messages that it is part of. */
typedef struct {
    char *room;
    int64_t taken, returned;
    MPI_Request requests[CS_COURIER_BAGS][2];
} cs_bags;

typedef struct {
    MPI_Comm comm;
    cs_bags out, in;
    int sender; /* of the parcel that came last */
} cs_courier;

cs_courier cs_courier_start(MPI_Comm comm, char *room);

/* An empty parcel of CS_BAG_BYTES, or NULL while all are under way; and sending it, once it is filled. */
cs_parcel *cs_courier_blank(const cs_courier *courier);
void cs_courier_send(cs_courier *courier, int member);

/* The oldest parcel that was sent, once it has gone and any data that it asked for is in it; else NULL. It
 * stays until the next is filled. */
cs_parcel *cs_courier_returned(cs_courier *courier);

/* A parcel from any member, or NULL; and finishing with it, which sends back the data that it asked for. */
cs_parcel *cs_courier_receive(cs_courier *courier);
void cs_courier_answer(cs_courier *courier);

/* Whether all answers have gone. */
bool cs_courier_has_answered(cs_courier *courier);

static inline bool cs_courier_all_returned(const cs_courier *courier)
{
    return courier->out.taken == courier->out.returned;
}

#endif
