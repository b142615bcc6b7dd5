#include "cli/tune/shape.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/number.h"

typedef struct {
    int size;              /* the ranks on it */
    int quota;             /* of them, in each part */
    int first_part, parts; /* shared with the other nodes of its group */
    int dealt;
} node;

/* Each rank of a part comes from the node that has most to spare, so a part of all ranks fits any nodes. */
static bool set_quotas(node *group, int nodes, int ranks)
{
    for (int i = 0; i < nodes; i++)
        group[i].quota = 1;
    for (int placed = nodes; placed < ranks; placed++) {
        node *most_spare = group;
        for (node *other = group; other < group + nodes; other++)
            if ((int64_t)other->size * (most_spare->quota + 1) >
                (int64_t)most_spare->size * (other->quota + 1))
                most_spare = other;
        if (++most_spare->quota > most_spare->size)
            return false;
    }
    return true;
}

static int plan_group(node *group, int nodes, int ranks, int first_part)
{
    int parts = set_quotas(group, nodes, ranks) ? INT_MAX : 0;
    for (int i = 0; i < nodes; i++)
        parts = (int)cs_min(parts, group[i].size / group[i].quota);
    for (int i = 0; i < nodes; i++) {
        group[i].first_part = first_part;
        group[i].parts = parts;
    }
    return parts;
}

int cs_shape_deal(const int *node_of, int world_size, int ranks, int nodes, int *parts)
{
    node *all = calloc((size_t)world_size, sizeof *all);
    if (!all)
        return -1;
    int node_count = 0, part_count = 0;
    for (int rank = 0; rank < world_size; rank++)
        node_count += all[node_of[rank]].size++ == 0;
    for (int first = 0; nodes <= ranks && nodes <= node_count - first; first += nodes)
        part_count += plan_group(all + first, nodes, ranks, part_count);
    for (int rank = 0; rank < world_size; rank++) {
        node *home = &all[node_of[rank]];
        const int place = home->dealt++;
        parts[rank] = place < home->parts * home->quota ? home->first_part + place / home->quota : -1;
    }
    free(all);
    return part_count;
}
