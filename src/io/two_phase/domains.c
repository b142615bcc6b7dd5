#include "io/two_phase/domains.h"

/* A window that stays in a core's cache; and the most that a hint or a stripe can make it. */
enum {
    DEFAULT_WINDOW = CS_MIB,
    LARGEST_DEFAULT_WINDOW = 16 * CS_MIB,
    LARGEST_WINDOW = 1024 * CS_MIB,
    AGGREGATORS_PER_NODE = 4
};

typedef struct {
    int leader, count;
    bool lacks_fifo;
} node_entry;

int64_t cs_domains_bytes(int members, int nodes)
{
    return (members + 1) * (int64_t)(sizeof(cs_group_entry) + 3 * sizeof(int)) +
           nodes * (int64_t)sizeof(node_entry);
}

/* Returns the number of node groups. */
static int form_groups(cs_domains *domains, const int *world_ranks, const int *node_of, node_entry *nodes)
{
    for (int member = 0; member < domains->members; member++)
        nodes[node_of[world_ranks[member]]] = (node_entry){0};
    for (int member = 0; member < domains->members; member++)
        nodes[node_of[world_ranks[member]]].lacks_fifo |= !domains->ranges[member].fifo;
    int groups = 0;
    for (int member = 0; member < domains->members; member++) {
        node_entry *node = &nodes[node_of[world_ranks[member]]];
        if (node->count == 0 || node->lacks_fifo) {
            *node = (node_entry){member, 0, node->lacks_fifo};
            groups++;
        }
        domains->groups[member] = (cs_group_entry){node->leader, node->count++, INT64_MAX, 0};
        const cs_access_range *range = &domains->ranges[member];
        cs_group_entry *group = &domains->groups[node->leader];
        if (!range->bytes)
            continue;
        group->low = cs_min(group->low, range->low);
        group->high = cs_max(group->high, range->high);
        domains->low = cs_min(domains->low, range->low);
        domains->high = cs_max(domains->high, range->high);
        domains->bytes += range->bytes;
    }
    return groups;
}

/* A counting sort by local rank. */
static void order_members(cs_domains *domains, int *starts)
{
    memset(starts, 0, ((size_t)domains->members + 1) * sizeof *starts);
    for (int member = 0; member < domains->members; member++)
        starts[domains->groups[member].local_rank + 1]++;
    for (int local_rank = 0; local_rank < domains->members; local_rank++)
        starts[local_rank + 1] += starts[local_rank];
    for (int member = 0; member < domains->members; member++) {
        domains->order[starts[domains->groups[member].local_rank]++] = member;
        if (cs_domains_is_local(domains, member))
            domains->local_peers[domains->local_size++] = member;
    }
}

static int64_t window_for(cs_hints hints)
{
    const int64_t stripe = cs_min(hints.stripe_bytes, LARGEST_WINDOW);
    const int64_t buffer = hints.buffer_bytes
                               ? cs_min(hints.buffer_bytes, LARGEST_WINDOW)
                               : cs_max(DEFAULT_WINDOW, cs_min(stripe, LARGEST_DEFAULT_WINDOW));
    if (buffer >= stripe)
        return buffer - buffer % stripe;
    /* A buffer is a limit on memory. Below a stripe it is made to divide one. */
    int64_t window = stripe;
    while (window > buffer && window % 2 == 0)
        window /= 2;
    return cs_min(window, buffer);
}

static int aggregators_for(cs_hints hints, int members, int groups)
{
    if (hints.aggregators)
        return (int)cs_min(hints.aggregators, members);
    int64_t count = groups == 1 ? members : cs_min(members, (int64_t)groups * AGGREGATORS_PER_NODE);
    /* With a multiple or a divisor of the stripe count, no storage server is shared more than it must be. */
    while (hints.stripes && count % hints.stripes && hints.stripes % count)
        count--;
    return (int)count;
}

cs_domains cs_domains_lay_out(const cs_access_range *ranges, const int *world_ranks, const int *node_of,
                              int members, int nodes, int self, cs_hints hints, void *scratch)
{
    cs_domains domains = {
        .ranges = ranges, .members = members, .self = self, .low = INT64_MAX, .groups = scratch};
    node_entry *node_entries = (node_entry *)(domains.groups + members);
    domains.order = (int *)(node_entries + nodes);
    domains.local_peers = domains.order + members;
    const int groups = form_groups(&domains, world_ranks, node_of, node_entries);
    order_members(&domains, domains.local_peers + members);
    domains.window_bytes = window_for(hints);
    domains.aggregators = aggregators_for(hints, members, groups);
    return domains;
}
