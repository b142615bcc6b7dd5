#include "io/two_phase/remote.h"

#include "base/real.h"
#include "transport/topo/world.h"

/* A message has a tag of its receiver's. No opening exchange uses the second meanwhile, since an access ends
 * with a meeting. */
static int parcel_tag(const cs_remote *remote, int aggregator)
{
    return remote->channel->endpoints[aggregator].tag;
}

static int answer_tag(const cs_remote *remote, int contributor)
{
    return cs_endpoint_agreement_tag(&remote->channel->endpoints[contributor]);
}

cs_remote cs_remote_start(const cs_channel *channel, char *room)
{
    return (cs_remote){.channel = channel, .out.room = room, .in.room = room + CS_REMOTE_ROOM / 2};
}

static cs_fragment *bag(const cs_bags *bags, int64_t number)
{
    return (cs_fragment *)(bags->room + number % CS_REMOTE_BAGS * CS_BAG_BYTES);
}

static cs_fragment *free_bag(const cs_bags *bags)
{
    return bags->taken - bags->returned < CS_REMOTE_BAGS ? bag(bags, bags->taken) : NULL;
}

static MPI_Request *take_bag(cs_bags *bags)
{
    MPI_Request *requests = bags->requests[bags->taken++ % CS_REMOTE_BAGS];
    requests[0] = requests[1] = MPI_REQUEST_NULL;
    return requests;
}

static cs_fragment *return_bag(cs_bags *bags)
{
    int done = false;
    if (bags->returned < bags->taken)
        cs_real.Testall(2, bags->requests[bags->returned % CS_REMOTE_BAGS], &done, MPI_STATUSES_IGNORE);
    return done ? bag(bags, bags->returned++) : NULL;
}

cs_fragment *cs_remote_blank(const cs_remote *remote)
{
    return free_bag(&remote->out);
}

void cs_remote_send(cs_remote *remote, int member)
{
    cs_fragment *fragment = free_bag(&remote->out);
    MPI_Request *requests = take_bag(&remote->out);
    const cs_team *team = remote->channel->team;
    fragment->sender = team->member;
    if (fragment->opcode == CS_TO_READ)
        PMPI_Irecv(cs_fragment_data(fragment), (int)fragment->bytes, MPI_BYTE, team->world_ranks[member],
                   answer_tag(remote, team->member), cs_world.comm, &requests[1]);
    const int64_t bytes =
        cs_fragment_head(fragment) + (fragment->opcode == CS_TO_WRITE ? fragment->bytes : 0);
    PMPI_Isend(fragment, (int)bytes, MPI_BYTE, team->world_ranks[member], parcel_tag(remote, member),
               cs_world.comm, &requests[0]);
}

cs_fragment *cs_remote_returned(cs_remote *remote)
{
    return return_bag(&remote->out);
}

bool cs_remote_has_answered(cs_remote *remote)
{
    while (return_bag(&remote->in))
        continue;
    return remote->in.returned == remote->in.taken;
}

cs_fragment *cs_remote_receive(cs_remote *remote)
{
    cs_remote_has_answered(remote);
    cs_fragment *fragment = free_bag(&remote->in);
    const int tag = parcel_tag(remote, remote->channel->team->member);
    int found = false;
    MPI_Status status;
    if (fragment)
        PMPI_Iprobe(MPI_ANY_SOURCE, tag, cs_world.comm, &found, &status);
    if (!found)
        return NULL;
    PMPI_Recv(fragment, CS_BAG_BYTES, MPI_BYTE, status.MPI_SOURCE, tag, cs_world.comm, MPI_STATUS_IGNORE);
    return fragment;
}

void cs_remote_answer(cs_remote *remote)
{
    cs_fragment *fragment = free_bag(&remote->in);
    if (fragment->opcode == CS_TO_READ)
        PMPI_Isend(cs_fragment_data(fragment), (int)fragment->bytes, MPI_BYTE,
                   remote->channel->team->world_ranks[fragment->sender], answer_tag(remote, fragment->sender),
                   cs_world.comm, take_bag(&remote->in));
}
