#include "io/domains.h"

/* A window that stays in a core's cache; and the most that a hint or a stripe can make it. */
enum {
    USUAL_WINDOW = CS_MIB,
    LARGEST_UNASKED = 16 * CS_MIB,
    LARGEST_WINDOW = 1024 * CS_MIB,
    AGGREGATORS_PER_NODE = 4
};

typedef struct {
    int leader, count;
    bool lacks_ring;
} node_entry;

int64_t cs_domains_room(int members, int nodes)
{
    return (members + 1) * (int64_t)(sizeof(cs_crew_entry) + 3 * sizeof(int)) +
           nodes * (int64_t)sizeof(node_entry);
}

/* Returns the number of crews. */
static int form_crews(cs_domains *domains, const int *world_ranks, const int *node_of, node_entry *nodes)
{
    for (int member = 0; member < domains->members; member++)
        nodes[node_of[world_ranks[member]]] = (node_entry){0};
    for (int member = 0; member < domains->members; member++)
        nodes[node_of[world_ranks[member]]].lacks_ring |= !domains->reaches[member].ring;
    int crews = 0;
    for (int member = 0; member < domains->members; member++) {
        node_entry *node = &nodes[node_of[world_ranks[member]]];
        if (node->count == 0 || node->lacks_ring) {
            *node = (node_entry){member, 0, node->lacks_ring};
            crews++;
        }
        domains->crews[member] = (cs_crew_entry){node->leader, node->count++, INT64_MAX, 0};
        const cs_reach *reach = &domains->reaches[member];
        cs_crew_entry *crew = &domains->crews[node->leader];
        if (!reach->bytes)
            continue;
        crew->low = cs_min(crew->low, reach->low);
        crew->high = cs_max(crew->high, reach->high);
        domains->low = cs_min(domains->low, reach->low);
        domains->high = cs_max(domains->high, reach->high);
        domains->bytes += reach->bytes;
    }
    return crews;
}

/* A counting sort by place. */
static void order_members(cs_domains *domains, int *starts)
{
    memset(starts, 0, ((size_t)domains->members + 1) * sizeof *starts);
    for (int member = 0; member < domains->members; member++)
        starts[domains->crews[member].place + 1]++;
    for (int place = 0; place < domains->members; place++)
        starts[place + 1] += starts[place];
    for (int member = 0; member < domains->members; member++) {
        domains->order[starts[domains->crews[member].place]++] = member;
        if (cs_domains_in_crew(domains, member))
            domains->mates[domains->mate_count++] = member;
    }
}

static int64_t window_for(cs_hints asked)
{
    const int64_t stripe = cs_min(asked.stripe_bytes, LARGEST_WINDOW);
    const int64_t buffer = asked.buffer_bytes ? cs_min(asked.buffer_bytes, LARGEST_WINDOW)
                                              : cs_max(USUAL_WINDOW, cs_min(stripe, LARGEST_UNASKED));
    if (buffer >= stripe)
        return buffer - buffer % stripe;
    /* A buffer is a limit on memory. Below a stripe it is made to divide one. */
    int64_t window = stripe;
    while (window > buffer && window % 2 == 0)
        window /= 2;
    return cs_min(window, buffer);
}

static int aggregators_for(cs_hints asked, int members, int crews)
{
    if (asked.aggregators)
        return (int)cs_min(asked.aggregators, members);
    int64_t count = crews == 1 ? members : cs_min(members, (int64_t)crews * AGGREGATORS_PER_NODE);
    /* With a multiple or a divisor of the stripe count, no storage server is shared more than it must be. */
    while (asked.stripes && count % asked.stripes && asked.stripes % count)
        count--;
    return (int)count;
}

cs_domains cs_domains_lay_out(const cs_reach *reaches, const int *world_ranks, const int *node_of,
                              int members, int nodes, int self, cs_hints asked, void *room)
{
    cs_domains domains = {
        .reaches = reaches, .members = members, .self = self, .low = INT64_MAX, .crews = room};
    node_entry *node_entries = (node_entry *)(domains.crews + members);
    domains.order = (int *)(node_entries + nodes);
    domains.mates = domains.order + members;
    const int crews = form_crews(&domains, world_ranks, node_of, node_entries);
    order_members(&domains, domains.mates + members);
    domains.window_bytes = window_for(asked);
    domains.aggregators = aggregators_for(asked, members, crews);
    return domains;
}
