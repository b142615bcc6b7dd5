/* File domains: who handles which bytes in two-phase access. Pure arithmetic on values that all members
 * share.
 *
 * The file is cut into windows of whole stripes, dealt to the aggregators in turn, so an aggregator always
 * meets the same stripes. A node group is the members of a node where all have a FIFO; any other member is a
 * group by itself.
 */
#ifndef CS_IO_TWO_PHASE_DOMAINS_H
#define CS_IO_TWO_PHASE_DOMAINS_H

#include "call/access.h"

typedef struct {
    int leader;        /* of its node group: the lowest member */
    int local_rank;    /* in that group */
    int64_t low, high; /* for a leader: the bounds of its group's accesses */
} cs_group_entry;

typedef struct {
    const cs_access_range *ranges;
    int members, self;
    int64_t window_bytes;
    int aggregators;
    int64_t low, high, bytes; /* of all accesses */
    cs_group_entry *groups;   /* by member */
    int *order;               /* aggregators first: one from each node group, then a second, and so on */
    int *local_peers;         /* this rank's node group, by local rank */
    int local_size;
} cs_domains;

/* The bytes that cs_domains_lay_out needs. */
int64_t cs_domains_bytes(int members, int nodes);

/* `node_of` is by world rank, and below `nodes`. `hints` are member 0's, overridden by the config. */
cs_domains cs_domains_lay_out(const cs_access_range *ranges, const int *world_ranks, const int *node_of,
                              int members, int nodes, int self, cs_hints hints, void *scratch);

static inline int cs_domains_aggregator(const cs_domains *domains, int64_t window)
{
    return domains->order[window % domains->aggregators];
}

static inline bool cs_domains_is_local(const cs_domains *domains, int member)
{
    return domains->groups[member].leader == domains->groups[domains->self].leader;
}

/* Where this rank sends its bytes of a window: to the aggregator, or to the local peer that merges the node
 * group's bytes for a remote one. */
static inline int cs_domains_target(const cs_domains *domains, int64_t window)
{
    const int aggregator = cs_domains_aggregator(domains, window);
    if (domains->local_size == 1 || cs_domains_is_local(domains, aggregator))
        return aggregator;
    return domains->local_peers[window % domains->aggregators % domains->local_size];
}

/* Whoever's bounds touch a window sends at least one fragment for it, if only an empty one. */
static inline bool cs_domains_touch(const cs_domains *domains, int64_t window, int64_t low, int64_t high)
{
    return low < high && low < (window + 1) * domains->window_bytes && high > window * domains->window_bytes;
}

static inline bool cs_domains_member_touches(const cs_domains *domains, int64_t window, int member)
{
    return cs_domains_touch(domains, window, domains->ranges[member].low, domains->ranges[member].high);
}

static inline bool cs_domains_group_touches(const cs_domains *domains, int64_t window, int leader)
{
    return cs_domains_touch(domains, window, domains->groups[leader].low, domains->groups[leader].high);
}

static inline bool cs_domains_is_merged(const cs_domains *domains, int64_t window)
{
    return cs_domains_target(domains, window) != cs_domains_aggregator(domains, window);
}

static inline bool cs_domains_have_mergers(const cs_domains *domains)
{
    return domains->local_size > 1 && domains->local_size < domains->members;
}

/* Whether ranks may go from round to round each at its own pace. Otherwise they synchronize after each, to
 * skip the empty windows, and since a message does not say which round it belongs to. */
static inline bool cs_domains_rounds_may_overlap(const cs_domains *domains)
{
    enum { SPARSEST = 8 };
    return domains->local_size == domains->members &&
           (domains->high - domains->low) / SPARSEST <= domains->bytes;
}

#endif
