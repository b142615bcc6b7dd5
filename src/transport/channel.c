#include "transport/channel.h"

#include <pthread.h>
#include <stdlib.h>

#include "transport/p2p/control.h"
#include "transport/topo/world.h"

/* Tags in use come in runs of CS_TAGS, from CS_CONTROL_TAG + 1. `spare` has room for all that were ever made.
 */
static struct {
    pthread_mutex_t lock;
    int *spare;
    int spare_count, made, room;
} tags = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool can_make_tag(void)
{
    int *limit, found;
    PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &limit, &found);
    if (!found || CS_CONTROL_TAG + CS_TAGS * tags.made > *limit - CS_TAGS)
        return false;
    if (tags.made == tags.room) {
        int *larger = realloc(tags.spare, ((size_t)tags.room * 2 + 64) * sizeof *larger);
        if (!larger)
            return false;
        tags.spare = larger;
        tags.room = tags.room * 2 + 64;
    }
    return true;
}

/* CS_CONTROL_TAG where there is none. */
static int take_tag(void)
{
    int tag = CS_CONTROL_TAG;
    pthread_mutex_lock(&tags.lock);
    if (tags.spare_count)
        tag = tags.spare[--tags.spare_count];
    else if (can_make_tag())
        tag = CS_CONTROL_TAG + 1 + CS_TAGS * tags.made++;
    pthread_mutex_unlock(&tags.lock);
    return tag;
}

static void give_back_tag(int tag)
{
    if (tag == CS_CONTROL_TAG)
        return;
    pthread_mutex_lock(&tags.lock);
    tags.spare[tags.spare_count++] = tag;
    pthread_mutex_unlock(&tags.lock);
}

static void give_back_unused_mailbox(cs_shm_offset offset)
{
    if (!offset)
        return;
    cs_mailbox *mailbox = cs_segment_at(offset);
    atomic_store(&mailbox->readers, 0);
    cs_mailbox_retire(mailbox);
}

static int node_of(const cs_team *team, int member)
{
    return cs_world.node_of[team->world_ranks[member]];
}

static bool has_neighbour(const cs_team *team)
{
    for (int member = 0; member < team->size; member++)
        if (member != team->member && node_of(team, member) == cs_world.node)
            return true;
    return false;
}

/* The roster lies behind the contacts. */
bool cs_channel_prepare(const cs_channel *channel, cs_endpoint_setup *setup)
{
    const cs_team *team = channel->team;
    setup->endpoints = malloc((size_t)team->size * sizeof *setup->endpoints +
                              (size_t)cs_node_map_ints(team->size, cs_world.nodes) * sizeof(int));
    setup->own.first_tag = take_tag();
    setup->own.mailbox = has_neighbour(team) ? cs_mailbox_take(team->size) : 0;
    return setup->endpoints && setup->own.first_tag != CS_CONTROL_TAG;
}

static cs_node_map make_node_map(const cs_team *team, cs_endpoint *endpoints)
{
    int *room = (int *)(endpoints + team->size);
    for (int member = 0; member < team->size; member++)
        room[member] = endpoints[member].mailbox ? node_of(team, member) : -1;
    return cs_node_map_make(room, team->size, cs_world.nodes);
}

static void join_node_group(cs_channel *channel)
{
    const cs_team *team = channel->team;
    const cs_shm_offset mailbox = channel->endpoints[team->member].mailbox;
    channel->is_intranode = channel->node_map.node_groups == 1;
    channel->node_group = cs_node_map_group(&channel->node_map, channel->node_map.group_of[team->member]);
    for (channel->local_rank = 0; channel->node_group.members[channel->local_rank] != team->member;)
        channel->local_rank++;
    if (channel->node_group.size == 1)
        give_back_unused_mailbox(mailbox);
    else
        atomic_fetch_sub(&((cs_mailbox *)cs_segment_at(mailbox))->readers,
                         team->size - channel->node_group.size);
}

void cs_channel_attach(cs_channel *channel, const cs_endpoint_setup *setup)
{
    const cs_team *team = channel->team;
    const cs_node_map node_map = make_node_map(team, setup->endpoints);
    /* Contacts are replaced once at most, so their address tells a memo whether the roster has changed. */
    if (channel->endpoints && node_map.node_groups > 1) {
        cs_channel_abandon(setup);
        return;
    }
    cs_channel_detach(channel);
    channel->endpoints = setup->endpoints;
    channel->node_map = node_map;
    join_node_group(channel);
}

void cs_channel_abandon(const cs_endpoint_setup *setup)
{
    free(setup->endpoints);
    give_back_tag(setup->own.first_tag);
    give_back_unused_mailbox(setup->own.mailbox);
}

void cs_channel_detach(cs_channel *channel)
{
    if (!channel->endpoints)
        return;
    const cs_endpoint *own = &channel->endpoints[channel->team->member];
    if (channel->node_group.size > 1) {
        for (int local_rank = 0; local_rank < channel->node_group.size; local_rank++)
            cs_mailbox_leave(
                cs_segment_at(channel->endpoints[channel->node_group.members[local_rank]].mailbox));
        cs_mailbox_retire(cs_segment_at(own->mailbox));
    }
    give_back_tag(own->first_tag);
    free(channel->endpoints);
    channel->endpoints = NULL;
    channel->is_intranode = false;
    channel->node_group.size = 0;
}
