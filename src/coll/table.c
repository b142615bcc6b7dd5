#include "coll/table.h"

/* clang-format off */
#define ALGORITHMS(X) \
    X(shared_memory) \
    X(relay) \
    X(windowed) \
    X(pairwise) \
    X(matching) \
    X(bruck) \
    X(alltoall_node_aware) \
    X(linear) \
    X(knomial) \
    X(scatter_node_aware) \
    X(ring) \
    X(circulant) \
    X(reduce_scatter_node_aware) \
    X(ordered) \
    X(one_block_shared_memory) \
    X(one_block_relay) \
    X(bcast_node_aware) \
    X(allgather_node_aware) \
    X(reduce_node_aware) \
    X(allreduce_node_aware) \
    X(single_copy) \
    X(direct) \
    X(two_phase)
/* clang-format on */

#define DECLARE(name) extern const cs_algorithm cs_algorithm_##name;
ALGORITHMS(DECLARE)

const cs_algorithm *cs_algorithm_at(int index)
{
#define ROW(name) &cs_algorithm_##name,
    static const cs_algorithm *const table[] = {ALGORITHMS(ROW)};
    _Static_assert(CS_LENGTH(table) <= CS_MOST_ALGORITHMS, "the selection can hold every row");
    return index < (int)CS_LENGTH(table) ? table[index] : NULL;
}

const cs_offer *cs_algorithm_offer(int index)
{
    const cs_algorithm *algorithm = cs_algorithm_at(index);
    return algorithm ? &algorithm->offer : NULL;
}
