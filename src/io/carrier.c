#include "io/carrier.h"

#include "base/real.h"
#include "transport/world.h"

/* A message has a tag of its receiver's. No opening exchange uses the second meanwhile, since an access ends
 * with a meeting. */
static int parcel_tag(const cs_carrier *carrier, int aggregator)
{
    return carrier->channel->contacts[aggregator].tag;
}

static int answer_tag(const cs_carrier *carrier, int contributor)
{
    return cs_contact_letter_tag(&carrier->channel->contacts[contributor]);
}

cs_carrier cs_carrier_start(const cs_channel *channel, char *room)
{
    return (cs_carrier){.channel = channel, .out.room = room, .in.room = room + CS_CARRIER_ROOM / 2};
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
    const cs_team *team = carrier->channel->team;
    parcel->sender = team->member;
    if (parcel->errand == CS_TO_READ)
        PMPI_Irecv(cs_parcel_data(parcel), (int)parcel->bytes, MPI_BYTE, team->world_ranks[member],
                   answer_tag(carrier, team->member), cs_world.comm, &requests[1]);
    const int64_t bytes = cs_parcel_head(parcel) + (parcel->errand == CS_TO_WRITE ? parcel->bytes : 0);
    PMPI_Isend(parcel, (int)bytes, MPI_BYTE, team->world_ranks[member], parcel_tag(carrier, member),
               cs_world.comm, &requests[0]);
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
    const int tag = parcel_tag(carrier, carrier->channel->team->member);
    int found = false;
    MPI_Status status;
    if (parcel)
        PMPI_Iprobe(MPI_ANY_SOURCE, tag, cs_world.comm, &found, &status);
    if (!found)
        return NULL;
    PMPI_Recv(parcel, CS_BAG_BYTES, MPI_BYTE, status.MPI_SOURCE, tag, cs_world.comm, MPI_STATUS_IGNORE);
    return parcel;
}

void cs_carrier_answer(cs_carrier *carrier)
{
    cs_parcel *parcel = free_bag(&carrier->in);
    if (parcel->errand == CS_TO_READ)
        PMPI_Isend(cs_parcel_data(parcel), (int)parcel->bytes, MPI_BYTE,
                   carrier->channel->team->world_ranks[parcel->sender], answer_tag(carrier, parcel->sender),
                   cs_world.comm, take_bag(&carrier->in));
}
