#include "transport/channel.h"

#include <pthread.h>
#include <stdlib.h>

#include "transport/mail.h"
#include "transport/world.h"

/* Tags in use come in pairs, from CS_MAIL_TAG + 1. `spare` has room for all that were ever made. */
static struct {
    pthread_mutex_t lock;
    int *spare;
    int spare_count, made, room;
} tags = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool can_make_tag(void)
{
    int *limit, found;
    PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &limit, &found);
    if (!found || CS_MAIL_TAG + 2 * tags.made > *limit - 2)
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

/* CS_MAIL_TAG where there is none. */
static int take_tag(void)
{
    int tag = CS_MAIL_TAG;
    pthread_mutex_lock(&tags.lock);
    if (tags.spare_count)
        tag = tags.spare[--tags.spare_count];
    else if (can_make_tag())
        tag = CS_MAIL_TAG + 1 + 2 * tags.made++;
    pthread_mutex_unlock(&tags.lock);
    return tag;
}

static void give_back_tag(int tag)
{
    if (tag == CS_MAIL_TAG)
        return;
    pthread_mutex_lock(&tags.lock);
    tags.spare[tags.spare_count++] = tag;
    pthread_mutex_unlock(&tags.lock);
}

static void give_back_unused_desk(cs_spot spot)
{
    if (!spot)
        return;
    cs_desk *desk = cs_segment_at(spot);
    atomic_store(&desk->readers, 0);
    cs_desk_retire(desk);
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
bool cs_channel_prepare(const cs_channel *channel, cs_fittings *fittings)
{
    const cs_team *team = channel->team;
    fittings->contacts = malloc((size_t)team->size * sizeof *fittings->contacts +
                                (size_t)cs_roster_room(team->size, cs_world.nodes) * sizeof(int));
    fittings->own.tag = take_tag();
    fittings->own.desk = has_neighbour(team) ? cs_desk_take(team->size) : 0;
    return fittings->contacts && fittings->own.tag != CS_MAIL_TAG;
}

static cs_roster make_roster(const cs_team *team, cs_contact *contacts)
{
    int *room = (int *)(contacts + team->size);
    for (int member = 0; member < team->size; member++)
        room[member] = contacts[member].desk ? node_of(team, member) : -1;
    return cs_roster_make(room, team->size, cs_world.nodes);
}

static void take_seat(cs_channel *channel)
{
    const cs_team *team = channel->team;
    const cs_spot desk = channel->contacts[team->member].desk;
    channel->has_desks = channel->roster.cells == 1;
    channel->tray_number = 0;
    channel->cell = cs_roster_cell(&channel->roster, channel->roster.cell_of[team->member]);
    for (channel->seat = 0; channel->cell.members[channel->seat] != team->member;)
        channel->seat++;
    if (channel->cell.size == 1)
        give_back_unused_desk(desk);
    else
        atomic_fetch_sub(&((cs_desk *)cs_segment_at(desk))->readers, team->size - channel->cell.size);
}

void cs_channel_attach(cs_channel *channel, const cs_fittings *fittings)
{
    const cs_team *team = channel->team;
    const cs_roster roster = make_roster(team, fittings->contacts);
    /* Contacts are replaced once at most, so their address tells a memo whether the roster has changed. */
    if (channel->contacts && roster.cells > 1) {
        cs_channel_abandon(fittings);
        return;
    }
    cs_channel_detach(channel);
    channel->contacts = fittings->contacts;
    channel->roster = roster;
    take_seat(channel);
}

void cs_channel_abandon(const cs_fittings *fittings)
{
    free(fittings->contacts);
    give_back_tag(fittings->own.tag);
    give_back_unused_desk(fittings->own.desk);
}

void cs_channel_detach(cs_channel *channel)
{
    if (!channel->contacts)
        return;
    const cs_contact *own = &channel->contacts[channel->team->member];
    if (channel->cell.size > 1) {
        for (int seat = 0; seat < channel->cell.size; seat++)
            cs_desk_leave(cs_segment_at(channel->contacts[channel->cell.members[seat]].desk));
        cs_desk_retire(cs_segment_at(own->desk));
    }
    give_back_tag(own->tag);
    free(channel->contacts);
    channel->contacts = NULL;
    channel->has_desks = false;
    channel->cell.size = 0;
}
