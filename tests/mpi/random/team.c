#include "random/team.h"

/* Those of `order` who have the colour. */
static group group_of(const int *order, const int *colours, int colour)
{
    group found = {0};
    for (int i = 0; i < size_of(MPI_COMM_WORLD); i++)
        if (colours[order[i]] == colour)
            found.members[found.size++] = order[i];
    return found;
}

static void split(team *members, const int *order, const int *colours)
{
    members->local = members->remote = group_of(order, colours, colours[members->me]);
    for (int i = 0; i < members->local.size; i++)
        if (members->local.members[i] == members->me)
            members->rank = i;
    MPI_Comm_split(MPI_COMM_WORLD, colours[members->me], members->rank, &members->comm);
}

static void join_halves(team *members, const int *order, const int *colours)
{
    MPI_Comm half = members->comm;
    members->remote = group_of(order, colours, !colours[members->me]);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, members->remote.members[0], 0, &members->comm);
    MPI_Comm_free(&half);
}

team roll_team(dice shared)
{
    enum { WORLD, PERMUTED, SPLIT, INTER };
    static const char *const kinds[] = {"the world", "the world permuted", "a split", "an intercommunicator"};
    int size = size_of(MPI_COMM_WORLD), kind = roll(&shared, WORLD, size > 1 ? INTER : SPLIT);
    team members = {.comm = MPI_COMM_WORLD, .kind = kinds[kind], .inter = kind == INTER};
    members.rank = members.me = rank_in(MPI_COMM_WORLD);

    int order[MAX_RANKS], colours[MAX_RANKS] = {0};
    if (kind == WORLD) {
        for (int i = 0; i < size; i++)
            members.local.members[members.local.size++] = i;
        members.remote = members.local;
        return members;
    }
    roll_order(&shared, size, order);
    int cut = kind == INTER ? roll(&shared, 1, size - 1) : size;
    for (int i = 0; i < size; i++)
        colours[order[i]] = kind == SPLIT ? roll(&shared, 0, 1) : i >= cut;
    split(&members, order, colours);
    if (kind == INTER)
        join_halves(&members, order, colours);
    return members;
}

void team_free(team *members)
{
    if (members->comm != MPI_COMM_WORLD)
        MPI_Comm_free(&members->comm);
}

bool in_first_group(const team *members)
{
    return members->local.members[0] <= members->remote.members[0];
}

root roll_root(dice *shared, const team *members)
{
    bool in_my_group = one_in(shared, 2) == in_first_group(members) || !members->inter;
    const group *home = in_my_group ? &members->local : &members->remote;
    int rank = roll(shared, 0, home->size - 1);
    if (members->inter && in_my_group)
        return (root){home->members[rank], rank == members->rank ? MPI_ROOT : MPI_PROC_NULL};
    return (root){home->members[rank], rank};
}

int most_peers(const team *members)
{
    return members->local.size > members->remote.size ? members->local.size : members->remote.size;
}
