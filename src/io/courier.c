#include "io/courier.h"

#include "base/real.h"

enum { PARCEL_TAG, ANSWER_TAG };

cs_courier cs_courier_start(MPI_Comm comm, char *room)
{
    return (cs_courier){.comm = comm, .out.room = room, .in.room = room + CS_COURIER_ROOM / 2};
}

static cs_parcel *bag(const cs_bags *bags, int64_t number)
{
    return (cs_parcel *)(bags->room + number % CS_COURIER_BAGS * CS_BAG_BYTES);
}

static cs_parcel *free_bag(const cs_bags *bags)
{
    return bags->taken - bags->returned < CS_COURIER_BAGS ? bag(bags, bags->taken) : NULL;
}

static MPI_Request *take_bag(cs_bags *bags)
{
    MPI_Request *requests = bags->requests[bags->taken++ % CS_COURIER_BAGS];
    requests[0] = requests[1] = MPI_REQUEST_NULL;
    return requests;
}

static cs_parcel *return_bag(cs_bags *bags)
{
    int done = false;
    if (bags->returned < bags->taken)
        cs_real.Testall(2, bags->requests[bags->returned % CS_COURIER_BAGS], &done, MPI_STATUSES_IGNORE);
    return done ? bag(bags, bags->returned++) : NULL;
}

cs_parcel *cs_courier_blank(const cs_courier *courier)
{
    return free_bag(&courier->out);
}

void cs_courier_send(cs_courier *courier, int member)
{
    cs_parcel *parcel = free_bag(&courier->out);
    MPI_Request *requests = take_bag(&courier->out);
    if (parcel->errand == CS_TO_READ)
        PMPI_Irecv(cs_parcel_data(parcel), (int)parcel->bytes, MPI_BYTE, member, ANSWER_TAG, courier->comm,
                   &requests[1]);
    const int64_t bytes = cs_parcel_head(parcel) + (parcel->errand == CS_TO_WRITE ? parcel->bytes : 0);
    PMPI_Isend(parcel, (int)bytes, MPI_BYTE, member, PARCEL_TAG, courier->comm, &requests[0]);
}

cs_parcel *cs_courier_returned(cs_courier *courier)
{
    return return_bag(&courier->out);
}

bool cs_courier_has_answered(cs_courier *courier)
{
    while (return_bag(&courier->in))
        continue;
    return courier->in.returned == courier->in.taken;
}

cs_parcel *cs_courier_receive(cs_courier *courier)
{
    cs_courier_has_answered(courier);
    cs_parcel *parcel = free_bag(&courier->in);
    int found = false;
    MPI_Status status;
    if (parcel)
        PMPI_Iprobe(MPI_ANY_SOURCE, PARCEL_TAG, courier->comm, &found, &status);
    if (!found)
        return NULL;
    courier->sender = status.MPI_SOURCE;
    PMPI_Recv(parcel, CS_BAG_BYTES, MPI_BYTE, courier->sender, PARCEL_TAG, courier->comm, MPI_STATUS_IGNORE);
    return parcel;
}

void cs_courier_answer(cs_courier *courier)
{
    cs_parcel *parcel = free_bag(&courier->in);
    if (parcel->errand == CS_TO_READ)
        PMPI_Isend(cs_parcel_data(parcel), (int)parcel->bytes, MPI_BYTE, courier->sender, ANSWER_TAG,
                   courier->comm, take_bag(&courier->in));
}
