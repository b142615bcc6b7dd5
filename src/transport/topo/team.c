#include "transport/topo/team.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/real.h"
#include "transport/topo/world.h"

static const uint64_t unable = UINT64_MAX;

static bool is_inter(MPI_Comm comm)
{
    int inter;
    PMPI_Comm_test_inter(comm, &inter);
    return inter;
}

/* Frees `group`. It may be a session's, whose difference from the world MPICH refuses to form. */
static bool group_within(MPI_Group group, MPI_Group world)
{
    int size, world_rank = 0;
    PMPI_Group_size(group, &size);
    for (int rank = 0; rank < size && world_rank != MPI_UNDEFINED; rank++)
        PMPI_Group_translate_ranks(group, 1, &rank, world, &world_rank);
    PMPI_Group_free(&group);
    return world_rank != MPI_UNDEFINED;
}

bool cs_team_within_world(MPI_Comm comm)
{
    MPI_Group world, group;
    PMPI_Comm_group(cs_world.comm, &world);
    PMPI_Comm_group(comm, &group);
    bool within = group_within(group, world);
    if (within && is_inter(comm)) {
        PMPI_Comm_remote_group(comm, &group);
        within = group_within(group, world);
    }
    PMPI_Group_free(&world);
    return within;
}

/* Each member proposes a number of its own, and the largest wins. */
static uint64_t agree_on_id(MPI_Comm comm, bool able)
{
    static _Atomic uint64_t proposals;
    uint64_t own = able ? cs_mix((uint64_t)cs_world.rank, atomic_fetch_add(&proposals, 1)) >> 2 : unable >> 1;
    /* On an intercommunicator a reduction covers the other group, and the second brings this one's back. */
    for (int pass = is_inter(comm) ? 2 : 1; pass > 0; pass--) {
        uint64_t largest;
        cs_real.Allreduce(&own, &largest, 1, MPI_INT64_T, MPI_MAX, comm);
        own = largest > own ? largest : own;
    }
    return own == unable >> 1 ? unable : own;
}

/* Frees `group`. */
static void translate(MPI_Group group, int size, int *world_ranks)
{
    MPI_Group world;
    PMPI_Comm_group(cs_world.comm, &world);
    for (int rank = 0; rank < size; rank++)
        PMPI_Group_translate_ranks(group, 1, &rank, world, &world_ranks[rank]);
    PMPI_Group_free(&world);
    PMPI_Group_free(&group);
}

static void translate_groups(cs_team *team, MPI_Comm comm, int local_size, int remote_size)
{
    MPI_Group group;
    PMPI_Comm_group(comm, &group);
    translate(group, local_size, team->world_ranks + team->local.first);
    PMPI_Comm_remote_group(comm, &group);
    translate(group, remote_size, team->world_ranks + team->remote.first);
}

/* The group whose rank 0 has the lower world rank comes first. */
static void list_both_groups(cs_team *team, MPI_Comm comm)
{
    team->remote.first = team->local.size;
    translate_groups(team, comm, 1, 1);
    if (team->world_ranks[team->remote.first] < team->world_ranks[0]) {
        team->remote.first = 0;
        team->local.first = team->remote.size;
    }
    translate_groups(team, comm, team->local.size, team->remote.size);
}

static uint64_t weight_in(cs_group group, int member, uint64_t salt)
{
    int next = member + 1 == group.first + group.size ? group.first : member + 1;
    return cs_mix(salt, (uint64_t)member) - cs_mix(salt, (uint64_t)next);
}

static void weigh(cs_team *team)
{
    team->weight = weight_in((cs_group){0, team->size}, team->member, 1);
    team->group_weight = weight_in(team->local, team->member, 2);
    for (int member = 0; member < team->size; member++)
        team->marks[member] = cs_mix(3, (uint64_t)member) | 1;
    for (int member = team->remote.first; member < team->remote.first + team->remote.size; member++) {
        team->remote_as_senders += cs_team_as_sender(team, member);
        team->remote_as_receivers += cs_team_as_receiver(team, member);
    }
}

static int count_nodes(const cs_team *team, bool *seen)
{
    int nodes = 0;
    for (int member = 0; member < team->size; member++) {
        int node = cs_world.node_of[team->world_ranks[member]];
        nodes += !seen[node];
        seen[node] = true;
    }
    return nodes;
}

static void list_members(cs_team *team, MPI_Comm comm, bool *seen_nodes)
{
    /* Translating ranks takes Open MPI a search of the world for each. */
    if (cs_team_is_inter(team))
        list_both_groups(team, comm);
    else
        cs_real.Allgather(&cs_world.rank, 1, MPI_INT, team->world_ranks, 1, MPI_INT, comm);
    PMPI_Comm_rank(comm, &team->member);
    team->member += team->local.first;
    team->nodes = count_nodes(team, seen_nodes);
    weigh(team);
}

/* `remote` is 0 for an intracommunicator. */
static cs_team *allocate(int local, int remote)
{
    cs_team *team = calloc(1, sizeof *team + (size_t)(local + remote) * (sizeof(uint64_t) + sizeof(int)));
    if (!team)
        return NULL;
    atomic_init(&team->references, 1);
    team->size = local + remote;
    team->marks = (uint64_t *)(team + 1);
    team->world_ranks = (int *)(team->marks + team->size);
    team->local.size = local;
    team->remote.size = remote ? remote : local;
    return team;
}

cs_team *cs_team_begin_intranode(MPI_Comm comm)
{
    int size;
    PMPI_Comm_size(comm, &size);
    cs_team *team = allocate(size, 0);
    if (!team)
        return NULL;
    MPI_Group group;
    PMPI_Comm_group(comm, &group);
    translate(group, 1, team->world_ranks);
    PMPI_Comm_rank(comm, &team->member);
    team->nodes = 1;
    weigh(team);
    return team;
}

cs_team *cs_team_form(MPI_Comm comm, bool able, uint64_t *id)
{
    int local, remote = 0;
    PMPI_Comm_size(comm, &local);
    if (is_inter(comm))
        PMPI_Comm_remote_size(comm, &remote);
    cs_team *team = allocate(local, remote);
    bool *seen_nodes = calloc((size_t)cs_world.nodes, sizeof *seen_nodes);
    *id = agree_on_id(comm, able && team && seen_nodes);
    if (*id != unable && team && seen_nodes) {
        list_members(team, comm, seen_nodes);
    } else {
        free(team);
        team = NULL;
    }
    free(seen_nodes);
    return team;
}

cs_team *cs_team_share(cs_team *team)
{
    atomic_fetch_add(&team->references, 1);
    return team;
}

void cs_team_release(cs_team *team)
{
    if (atomic_fetch_sub(&team->references, 1) == 1)
        free(team);
}
