/* The calls that move blocks. The model: what one world rank sends to another is a stream of bytes that both
 * can generate, and each lays it out by its own type map. */
#include "random/side.h"
#include "random/traffic.h"
#include "random/trial.h"

typedef struct {
    record fields;
    traffic plan;
    bool in_place;
    dice streams;
} agreement;

static agreement roll_agreement(trial *test, placement how)
{
    const team *members = test->members;
    int most_peers = members->local.size > members->remote.size ? members->local.size : members->remote.size;
    agreement agreed = {.fields = roll_record(&test->shared)};
    agreed.in_place = one_in(&test->shared, 3) && !members->inter;
    agreed.streams = (dice){roll_bits(&test->shared)};
    agreed.plan = roll_traffic(&test->shared, record_size(&agreed.fields), most_peers, how == IN_A_ROW);
    set_context("%s%s, %s blocks of %d x %d records of %d bytes", test->name,
                agreed.in_place ? ", in place" : "", traffic_name(&agreed.plan), agreed.plan.grains,
                agreed.plan.grain, record_size(&agreed.fields));
    return agreed;
}

static dice stream(const agreement *agreed, int from, int to)
{
    return dice_for(dice_for(agreed->streams, from), to);
}

/* In place the matrix is symmetric. */
static int records_between(const agreement *agreed, int from, int to)
{
    bool mirrored = agreed->in_place && from > to;
    return traffic_records(&agreed->plan, mirrored ? to : from, mirrored ? from : to);
}

/* A block for each peer. On an intercommunicator the two directions differ even in MPI_Alltoall. */
static side *roll_blocks(trial *test, const agreement *agreed, placement how, bool sending)
{
    const team *members = test->members;
    int records[MAX_RANKS], more = members->inter && in_first_group(members) == sending && how == IN_A_ROW;
    for (int peer = 0; peer < members->remote.size; peer++) {
        int other = members->remote.members[peer];
        records[peer] = sending ? records_between(agreed, members->me, other)
                                : records_between(agreed, other, members->me);
        records[peer] += more * agreed->plan.grain;
    }
    return roll_side(&test->own, &agreed->fields, agreed->plan.grain, records, members->remote.size, how);
}

static void try_any_alltoall(trial *test, placement how)
{
    const team *members = test->members;
    agreement agreed = roll_agreement(test, how);
    side *in = roll_blocks(test, &agreed, how, false);
    side *out = agreed.in_place ? in : roll_blocks(test, &agreed, how, true);
    for (int peer = 0; peer < members->remote.size; peer++) {
        side_fill(out, peer, stream(&agreed, members->me, members->remote.members[peer]));
        side_expect(in, peer, stream(&agreed, members->remote.members[peer], members->me));
    }

    const void *from = agreed.in_place ? MPI_IN_PLACE : out->memory.address;
    void *to = in->memory.address;
    if (how == IN_A_ROW)
        MPI_Alltoall(from, out->counts[0], out->handles[0], to, in->counts[0], in->handles[0], members->comm);
    else if (how == AT_EXTENTS)
        MPI_Alltoallv(from, out->counts, out->displacements, out->handles[0], to, in->counts,
                      in->displacements, in->handles[0], members->comm);
    else
        MPI_Alltoallw(from, out->counts, out->displacements, out->handles, to, in->counts, in->displacements,
                      in->handles, members->comm);

    if (out != in)
        side_verify(out, "send");
    side_verify(in, "receive");
}

void try_alltoall(trial *test)
{
    try_any_alltoall(test, IN_A_ROW);
}

void try_alltoallv(trial *test)
{
    try_any_alltoall(test, AT_EXTENTS);
}

void try_alltoallw(trial *test)
{
    try_any_alltoall(test, AT_BYTES);
}

typedef struct {
    int world_rank;
    int argument; /* as this rank must name it */
} root;

static root roll_root(trial *test)
{
    const team *members = test->members;
    bool in_my_group = one_in(&test->shared, 2) == in_first_group(members) || !members->inter;
    const group *home = in_my_group ? &members->local : &members->remote;
    int rank = roll(&test->shared, 0, home->size - 1);
    if (members->inter && in_my_group)
        return (root){home->members[rank], rank == members->rank ? MPI_ROOT : MPI_PROC_NULL};
    return (root){home->members[rank], rank};
}

/* Every rank has both sides, and those that the call should ignore must come out unchanged. */
static void try_any_scatter(trial *test, placement how)
{
    const team *members = test->members;
    agreement agreed = roll_agreement(test, how);
    root sender = roll_root(test);
    bool sending = sender.world_rank == members->me, in_place = sending && agreed.in_place;
    int grain = agreed.plan.grain, records[MAX_RANKS] = {0};
    for (int peer = 0; sending && peer < members->remote.size; peer++)
        records[peer] = traffic_records(&agreed.plan, members->me, members->remote.members[peer]);
    int arriving = traffic_records(&agreed.plan, sender.world_rank, members->me);

    side *out = roll_side(&test->own, &agreed.fields, grain, records, members->remote.size, how);
    side *in = roll_side(&test->own, &agreed.fields, grain, &arriving, 1, IN_A_ROW);
    for (int peer = 0; peer < members->remote.size; peer++)
        side_fill(out, peer, stream(&agreed, members->me, members->remote.members[peer]));
    if (sender.argument >= 0 && !in_place)
        side_expect(in, 0, stream(&agreed, sender.world_rank, members->me));

    void *to = in_place ? MPI_IN_PLACE : in->memory.address;
    if (how == IN_A_ROW)
        MPI_Scatter(out->memory.address, out->counts[0], out->handles[0], to, in->counts[0], in->handles[0],
                    sender.argument, members->comm);
    else
        MPI_Scatterv(out->memory.address, out->counts, out->displacements, out->handles[0], to, in->counts[0],
                     in->handles[0], sender.argument, members->comm);

    side_verify(out, "send");
    side_verify(in, "receive");
}

void try_scatter(trial *test)
{
    try_any_scatter(test, IN_A_ROW);
}

void try_scatterv(trial *test)
{
    try_any_scatter(test, AT_EXTENTS);
}
