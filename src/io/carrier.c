#include "io/carrier.h"

#include "base/real.h"

enum { PARCEL_TAG, ANSWER_TAG };

cs_carrier cs_carrier_start(MPI_Comm comm, char *room)
{
    return (cs_carrier){.comm = comm, .out.room = room, .in.room = room + CS_CARRIER_ROOM / 2};
}

static cs_parcel *bag(const cs_bags *bags, int64_t number)
{
    return (cs_parcel *)(bags->room + number % CS_CARRIER_BAGS * CS_BAG_BYTES);
}

static cs_parcel *free_bag(const cs_bags *bags)
{
    return bags->taken - bags->returned < CS_CARRIER_BAGS ? bag(bags, bags->taken) : NULL;
}

static MPI_Request *take_bag(cs_bags *bags)
{
    MPI_Request *requests = bags->requests[bags->taken++ % CS_CARRIER_BAGS];
    requests[0] = requests[1] = MPI_REQUEST_NULL;
    return requests;
}

static cs_parcel *return_bag(cs_bags *bags)
{
    int done = false;
    if (bags->returned < bags->taken)
        cs_real.Testall(2, bags->requests[bags->returned % CS_CARRIER_BAGS], &done, MPI_STATUSES_IGNORE);
    return done ? bag(bags, bags->returned++) : NULL;
}

cs_parcel *cs_carrier_blank(const cs_carrier *carrier)
{
    return free_bag(&carrier->out);
}

void cs_carrier_send(cs_carrier *carrier, int member)
{
    cs_parcel *parcel = free_bag(&carrier->out);
    MPI_Request *requests = take_bag(&carrier->out);
    if (parcel->errand == CS_TO_READ)
        PMPI_Irecv(cs_parcel_data(parcel), (int)parcel->bytes, MPI_BYTE, member, ANSWER_TAG, carrier->comm,
                   &requests[1]);
    const int64_t bytes = cs_parcel_head(parcel) + (parcel->errand == CS_TO_WRITE ? parcel->bytes : 0);
    PMPI_Isend(parcel, (int)bytes, MPI_BYTE, member, PARCEL_TAG, carrier->comm, &requests[0]);
}

cs_parcel *cs_carrier_returned(cs_carrier *carrier)
{
    return return_bag(&carrier->out);
}

bool cs_carrier_has_answered(cs_carrier *carrier)
{
    while (return_bag(&carrier->in))
        continue;
    return carrier->in.returned == carrier->in.taken;
}

cs_parcel *cs_carrier_receive(cs_carrier *carrier)
{
    cs_carrier_has_answered(carrier);
    cs_parcel *parcel = free_bag(&carrier->in);
    int found = false;
    MPI_Status status;
    if (parcel)
        PMPI_Iprobe(MPI_ANY_SOURCE, PARCEL_TAG, carrier->comm, &found, &status);
    if (!found)
        return NULL;
    carrier->sender = status.MPI_SOURCE;
    PMPI_Recv(parcel, CS_BAG_BYTES, MPI_BYTE, carrier->sender, PARCEL_TAG, carrier->comm, MPI_STATUS_IGNORE);
    return parcel;
}

void cs_carrier_answer(cs_carrier *carrier)
{
    cs_parcel *parcel = free_bag(&carrier->in);
    if (parcel->errand == CS_TO_READ)
        PMPI_Isend(cs_parcel_data(parcel), (int)parcel->bytes, MPI_BYTE, carrier->sender, ANSWER_TAG,
                   carrier->comm, take_bag(&carrier->in));
}
