#include "transport/channel.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

#include "transport/p2p/control.h"
#include "transport/topo/world.h"

struct cs_tags {
    struct cs_tags *next;
    int first;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_tags *spare_tags;

/* Many communicators never see a collective, so reserved mailboxes take at most a 16th of a rank's share. */
enum { SHARE_PER_RESERVED = 16 };
static atomic_int reservations;

/* NULL where there are none left. */
static cs_tags *take_tags(void)
{
    static int unused = CS_CONTROL_TAG + 1;
    int *limit, found;
    PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &limit, &found);
    pthread_mutex_lock(&lock);
    cs_tags *tags = spare_tags;
    if (tags) {
        LL_DELETE(spare_tags, tags);
    } else if (found && unused <= *limit - CS_TAGS && (tags = malloc(sizeof *tags))) {
        tags->first = unused;
        unused += CS_TAGS;
    }
    pthread_mutex_unlock(&lock);
    return tags;
}

static void give_back_tags(cs_tags *tags)
{
    pthread_mutex_lock(&lock);
    if (tags)
        LL_PREPEND(spare_tags, tags);
    pthread_mutex_unlock(&lock);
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

static bool has_local_peer(const cs_team *team)
{
    for (int member = 0; member < team->size; member++)
        if (member != team->member && node_of(team, member) == cs_world.node)
            return true;
    return false;
}

/* The node map lies behind the endpoints. */
static bool prepare(const cs_team *team, bool needs_mailbox, cs_endpoint_setup *setup)
{
    setup->endpoints = malloc((size_t)team->size * sizeof *setup->endpoints +
                              (size_t)cs_node_map_ints(team->size, cs_world.nodes) * sizeof(int));
    setup->tags = take_tags();
    setup->own.first_tag = setup->tags ? setup->tags->first : 0;
    setup->own.mailbox = needs_mailbox ? cs_mailbox_take(team->size) : 0;
    return setup->endpoints && setup->tags;
}

bool cs_channel_prepare(const cs_channel *channel, cs_endpoint_setup *setup)
{
    return prepare(channel->team, has_local_peer(channel->team), setup);
}

static cs_node_map make_node_map(const cs_team *team, cs_endpoint *endpoints)
{
    int *nodes = (int *)(endpoints + team->size);
    for (int member = 0; member < team->size; member++)
        nodes[member] = endpoints[member].mailbox ? node_of(team, member) : -1;
    return cs_node_map_make(nodes, team->size, cs_world.nodes);
}

static void join_node_group(cs_channel *channel)
{
    const cs_team *team = channel->team;
    const cs_shm_offset mailbox = channel->endpoints[team->member].mailbox;
    channel->is_intranode = channel->node_map.node_groups == 1;
    channel->node_group = cs_node_map_group(&channel->node_map, channel->node_map.group_of[team->member]);
    for (channel->local_rank = 0; channel->node_group.members[channel->local_rank] != team->member;)
        channel->local_rank++;
    channel->has_world_leaders = cs_world.nodes > 1 && team->nodes == cs_world.nodes &&
                                 channel->node_map.node_groups == cs_world.nodes &&
                                 (channel->local_rank == 0) == (cs_world.node_rank == 0);
    channel->multicasts = 0;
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
    /* Endpoints are replaced once at most, so their address tells a cache entry whether the node map has
     * changed. */
    if (channel->endpoints && node_map.node_groups > 1) {
        cs_channel_abandon(setup);
        return;
    }
    cs_channel_detach(channel);
    channel->endpoints = setup->endpoints;
    channel->tags = setup->tags;
    channel->node_map = node_map;
    join_node_group(channel);
}

void cs_channel_abandon(const cs_endpoint_setup *setup)
{
    free(setup->endpoints);
    give_back_tags(setup->tags);
    give_back_unused_mailbox(setup->own.mailbox);
}

static cs_endpoint_setup take_reserved(cs_channel *channel)
{
    const cs_endpoint_setup setup = channel->reserved;
    channel->reserved = (cs_endpoint_setup){0};
    reservations--;
    return setup;
}

bool cs_channel_reserve(cs_channel *channel)
{
    const int64_t most = cs_segment_share_bytes() / SHARE_PER_RESERVED / (int64_t)sizeof(cs_mailbox);
    if (++reservations <= most && channel->team->size > 1 &&
        prepare(channel->team, true, &channel->reserved) && channel->reserved.own.mailbox)
        return true;
    cs_channel_cancel_reserved(channel);
    return false;
}

void cs_channel_cancel_reserved(cs_channel *channel)
{
    const cs_endpoint_setup setup = take_reserved(channel);
    cs_channel_abandon(&setup);
}

bool cs_channel_attach_reserved(cs_channel *channel)
{
    if (!channel->reserved.endpoints)
        return false;
    const cs_endpoint_setup setup = take_reserved(channel);
    cs_channel_attach(channel, &setup);
    return true;
}

void cs_channel_detach(cs_channel *channel)
{
    cs_channel_attach_reserved(channel); /* peers may have done so, and read this rank's mailbox */
    if (!channel->endpoints)
        return;
    if (channel->node_group.size > 1) {
        for (int rank = 0; rank < channel->node_group.size; rank++)
            cs_mailbox_leave(cs_channel_mailbox(channel, channel->node_group.members[rank]));
        cs_mailbox_retire(cs_channel_mailbox(channel, channel->team->member));
    }
    give_back_tags(channel->tags);
    free(channel->endpoints);
    channel->endpoints = NULL;
    channel->is_intranode = false;
    channel->node_group.size = 0;
}
