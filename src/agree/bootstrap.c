#include "agree/bootstrap.h"

#include "agree/agreement.h"
#include "agree/allgather.h"
#include "agree/service.h"
#include "base/hash.h"

enum { FIRST_RETRY = 64 };

bool cs_bootstrap(cs_channel *channel, uint32_t call_sum, cs_watchdog *watchdog)
{
    if (cs_channel_attach_reserved(channel))
        return true;
    cs_endpoint_setup setup;
    cs_agreement agreement = {0};
    cs_header own = {.call = call_sum, .flags = cs_channel_prepare(channel, &setup) ? 0 : CS_NO_MEMORY},
              agreed;
    channel->next_attach = (uint64_t)cs_max(FIRST_RETRY, 2 * (int64_t)channel->agreements);
    cs_agreement_post(channel, &agreement, &own);
    const bool met = cs_agreement_collect(channel, &agreement, &own, &agreed, watchdog);
    if (!met || (agreed.flags & CS_NO_MEMORY)) {
        cs_channel_abandon(&setup);
        return met;
    }
    cs_service_allgather(channel, &setup.own, sizeof setup.own, setup.endpoints);
    cs_channel_attach(channel, &setup);
    return true;
}

/* What a member of the parent tells the others. */
typedef struct {
    cs_endpoint endpoint; /* without a mailbox where it has reserved none */
    int first;            /* the world rank of its new communicator's rank 0, or -1 */
    int rank;             /* its own in that */
} membership;

/* Lists the members of `child` in `world_ranks`, unless that is NULL. False where some are missing. */
static bool meet_members(cs_channel *parent, cs_channel *child, int first, int rank, int *world_ranks)
{
    const int size = child->team->size;
    const bool has_reserved = cs_channel_reserve(child);
    cs_allgather_post(parent, &(membership){child->reserved.own, first, rank}, sizeof(membership));
    int members = 0, mailboxes = 0;
    for (int member = 0; member < parent->team->size; member++) {
        membership other;
        memcpy(&other, cs_allgather_wait(parent, member, sizeof other), sizeof other);
        if (other.first != first)
            continue;
        members++;
        mailboxes += other.endpoint.mailbox != 0;
        if (world_ranks)
            world_ranks[other.rank] = parent->team->world_ranks[member];
        if (has_reserved)
            child->reserved.endpoints[other.rank] = other.endpoint;
    }
    if (has_reserved && mailboxes < size)
        cs_channel_cancel_reserved(child);
    return members == size;
}

void cs_bootstrap_duplicate(cs_channel *parent, cs_channel *child)
{
    meet_members(parent, child, parent->team->world_ranks[0], parent->team->member, NULL);
}

/* A rank whose constructor has failed must not wait: the others may never leave theirs. */
bool cs_bootstrap_child(cs_channel *parent, MPI_Comm comm, cs_channel *child)
{
    cs_team *team = child ? cs_team_begin_intranode(comm) : NULL;
    if (!team) {
        cs_allgather_post(parent, &(membership){.first = -1}, sizeof(membership));
        return false;
    }
    child->team = team;
    child->id = cs_mix(child->id, (uint64_t)team->world_ranks[0]);
    if (meet_members(parent, child, team->world_ranks[0], team->member, team->world_ranks))
        return true;
    cs_team_release(team);
    return false;
}
