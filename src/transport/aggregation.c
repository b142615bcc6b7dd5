#include "transport/aggregation.h"

#include "transport/topo/schedule.h"

void cs_aggregation_empty(cs_aggregation *buffer)
{
    buffer->bundles = buffer->rooms[0];
    buffer->spare = buffer->rooms[1];
    buffer->bytes = 0;
}

void cs_aggregation_add(cs_aggregation *buffer, const char *bundles, int64_t bytes)
{
    if (bytes > CS_AGGREGATION_BYTES - buffer->bytes)
        return;
    memcpy(buffer->bundles + buffer->bytes, bundles, (size_t)bytes);
    buffer->bytes += bytes;
}

void cs_aggregation_extend(cs_aggregation *buffer, int64_t bytes)
{
    if (bytes <= CS_AGGREGATION_BYTES - buffer->bytes)
        buffer->bytes += bytes;
}

/* Those that stay change rooms, so that where all leave, none is copied. */
int64_t cs_aggregation_split(cs_aggregation *buffer, int node_groups, int round, int node_group)
{
    char *room = buffer->bundles;
    const int64_t held = buffer->bytes;
    buffer->bundles = buffer->spare;
    buffer->spare = room;
    buffer->bytes = 0;
    int64_t leaving = 0;
    for (int64_t at = 0; at < held;) {
        const cs_bundle_head head = cs_bundle_head_of(room + at);
        if (cs_doubling_passes_on(node_groups, round, node_group, head.node_group)) {
            if (leaving != at)
                memmove(room + leaving, room + at, (size_t)head.bytes);
            leaving += head.bytes;
        } else {
            cs_aggregation_add(buffer, room + at, head.bytes);
        }
        at += head.bytes;
    }
    return leaving;
}

/* After k rounds a leader holds what 2^k corners of the hypercube send to core / 2^k of them. A corner is one
 * cell, or two where it has a guest. */
int64_t cs_aggregation_block_limit(int members, int node_groups, int max_ppn, int64_t overhead)
{
    const int64_t core = 1 << cs_doubling_levels(node_groups), groups_in_corner = core == node_groups ? 1 : 2;
    const int64_t corner = cs_min(members, groups_in_corner * max_ppn);
    const int64_t bundles = core * corner * groups_in_corner;
    const int64_t pairs = cs_min(core * corner * corner, (int64_t)members * members);
    return (CS_AGGREGATION_BYTES - bundles * (int64_t)sizeof(cs_bundle_head)) / pairs - overhead;
}
