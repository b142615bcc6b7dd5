/* Attaching a channel, in its first blocking call. On one node, a new communicator learns what it needs for
 * that through its parent's mailboxes. */
#ifndef CS_AGREE_BOOTSTRAP_H
#define CS_AGREE_BOOTSTRAP_H

#include "transport/channel.h"
#include "transport/wait.h"

/* Whether the next call should try: the channel lacks endpoints, or mailboxes that may be free by now. */
static inline bool cs_bootstrap_is_due(const cs_channel *channel)
{
    return !channel->is_intranode && channel->team->size > 1 &&
           (!channel->endpoints ||
            (cs_segment && channel->team->nodes == 1 && channel->agreements >= channel->next_attach));
}

/* Collective. An agreement, with `call_sum` as its header's `call`, after which all attach if all can. False
 * where the watchdog gave up. */
bool cs_bootstrap(cs_channel *channel, uint32_t call_sum, cs_watchdog *watchdog);

/* Whether the two calls below can serve the communicators that are made from this one. Both are collective
 * over its members, all of which have agreed on the constructor. */
static inline bool cs_bootstrap_serves_children(const cs_channel *parent)
{
    return parent->is_intranode && !cs_team_is_inter(parent->team);
}

/* Before the library makes the duplicate: reserves the endpoints of `child`, which has its parent's team. */
void cs_bootstrap_duplicate(cs_channel *parent, cs_channel *child);

/* After any other constructor, which has given this rank `comm`. Sets the team of `child`, reserves its
 * endpoints, and mixes into its id what tells it from its siblings. `child` is NULL where the rank has no new
 * communicator, or no memory. False on all of a communicator's members where one has none. */
bool cs_bootstrap_child(cs_channel *parent, MPI_Comm comm, cs_channel *child);

#endif
