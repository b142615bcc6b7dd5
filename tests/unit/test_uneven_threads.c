/* Alltoallv, Alltoallw, Scatterv and Reduce_scatter with blocks of very different sizes in one call, with
 * threads for ranks. A sender's largest block decides where its eager payload lies, so one receiver finds
 * its blocks in several places. One block that is not eager sends all through the FIFOs. */
#include <stdlib.h>

#include "base/hash.h"
#include "support/exercise.h"
#include "thread_ranks.h"
#include "transport/shm/mailbox.h"

/* Only two ranks send inline, and only more than two use an overflow buffer. */
typedef enum { EMPTY, INLINE, SLOT, OVERFLOW, FASTBOX, FIFO, PATHS } path;

enum { UNTOUCHED = -1, LINE_INTS = CS_CACHE_LINE / sizeof(int), FIFO_INTS = 40009 };

typedef struct {
    MPI_Comm comm;
    int rank, size, turn;
    path longest;
    call_kind kind;
    bool in_place;
} uneven_call;

/* The most ints in a block that goes that way. */
static int capacity(path way, int size)
{
    EXPECT(size > 1);
    const int ints[PATHS] = {[INLINE] = sizeof(cs_inline_payload) / sizeof(int),
                             [SLOT] = CS_SLOT_BYTES / CS_CACHE_LINE / (size - 1) * LINE_INTS,
                             [OVERFLOW] = CS_KIB / sizeof(int) - LINE_INTS,
                             [FASTBOX] = CS_EAGER_BYTES / CS_CACHE_LINE / (size - 1) * LINE_INTS,
                             [FIFO] = FIFO_INTS};
    return ints[way];
}

static int root_of(const uneven_call *call)
{
    return call->turn % call->size;
}

/* The paths rotate among the senders, or in a call with one vector among its blocks. A sender fills its path
 * with the block for the next rank, and its other blocks are of any size up to that. */
static int count_of(const uneven_call *call, int from, int to)
{
    const int paths = (int)call->longest + 1;
    if (call->kind == SCATTERV && from != root_of(call))
        return 0;
    if (call->kind >= SCATTERV)
        return capacity((to + call->turn) % paths, call->size);
    if (call->in_place && from > to)
        return count_of(call, to, from);
    const path own = (from + call->turn) % paths;
    if (to == (from + 1) % call->size)
        return capacity(own, call->size);
    const uint64_t random = cs_mix((uint64_t)call->turn, (uint64_t)from * TREE_RANKS + (uint64_t)to);
    return (int)((random >> 8) % (uint64_t)(capacity(random % (own + 1), call->size) + 1));
}

static int value_of(const uneven_call *call, int from, int to, int index)
{
    return 7919 * (CALL_COUNT * call->turn + (int)call->kind) + 100003 * from + 1009 * to + index;
}

typedef struct {
    int *data, length;
    int counts[TREE_RANKS], starts[TREE_RANKS], byte_starts[TREE_RANKS];
    MPI_Datatype types[TREE_RANKS];
} side;

/* Blocks lie an int apart, except in the vector of a reduction. */
static side lay_out(const uneven_call *call, bool sends)
{
    side made = {0};
    for (int peer = 0; peer < call->size; peer++) {
        made.counts[peer] = sends ? count_of(call, call->rank, peer) : count_of(call, peer, call->rank);
        made.starts[peer] = made.length;
        made.byte_starts[peer] = made.length * (int)sizeof(int);
        made.types[peer] = MPI_INT;
        made.length += made.counts[peer] + !(sends && call->kind == REDUCE_SCATTER);
    }
    made.data = allocate((size_t)made.length, sizeof(int));
    memset(made.data, UNTOUCHED, (size_t)made.length * sizeof(int));
    return made;
}

static void run(const uneven_call *call, const side *send, side *receive)
{
    const void *from = call->in_place ? MPI_IN_PLACE : send->data;
    const int root = root_of(call);
    if (call->kind == ALLTOALLV)
        MPI_Alltoallv(from, send->counts, send->starts, MPI_INT, receive->data, receive->counts,
                      receive->starts, MPI_INT, call->comm);
    else if (call->kind == ALLTOALLW)
        MPI_Alltoallw(from, send->counts, send->byte_starts, send->types, receive->data, receive->counts,
                      receive->byte_starts, receive->types, call->comm);
    else if (call->kind == SCATTERV)
        MPI_Scatterv(from, send->counts, send->starts, MPI_INT, receive->data + receive->starts[root],
                     receive->counts[root], MPI_INT, root, call->comm);
    else
        MPI_Reduce_scatter(from, receive->data, send->counts, MPI_INT, MPI_SUM, call->comm);
}

static int expected(const uneven_call *call, int from, int index)
{
    if (call->kind != REDUCE_SCATTER)
        return value_of(call, from, call->rank, index);
    int sum = 0;
    for (int peer = 0; peer < call->size; peer++)
        sum += value_of(call, peer, call->rank, index);
    return sum;
}

static void run_and_verify(const uneven_call *call)
{
    set_context("call kind %d, turn %d, on rank %d of %d", call->kind, call->turn, call->rank, call->size);
    side send = lay_out(call, true), receive = lay_out(call, false);
    int *input = call->in_place ? receive.data : send.data;
    for (int peer = 0; peer < call->size; peer++)
        for (int index = 0; index < send.counts[peer]; index++)
            input[send.starts[peer] + index] = value_of(call, call->rank, peer, index);
    run(call, &send, &receive);
    for (int peer = 0; peer < (call->kind == REDUCE_SCATTER ? 1 : call->size); peer++) {
        const int *block = receive.data + receive.starts[peer];
        for (int index = 0; index < receive.counts[peer]; index++)
            EXPECT(block[index] == expected(call, peer, index));
        EXPECT(block[receive.counts[peer]] == UNTOUCHED);
    }
    free(send.data);
    free(receive.data);
}

/* Each kind makes a run of calls in which the longest path changes, so that a rank that is ahead writes the
 * next call's blocks, to another place or the same, while its peers read this one's. */
static void mix_sizes(void)
{
    static const call_kind kinds[] = {ALLTOALLV, ALLTOALLW, SCATTERV, REDUCE_SCATTER};
    static const path longest[] = {FASTBOX, FASTBOX, OVERFLOW, OVERFLOW, FIFO, FIFO, SLOT};
    MPI_Comm comm = join_ranks();
    uneven_call call = {comm, rank_in(comm), .size = size_of(comm)};
    const int turns = LENGTH(longest) * (call.size == TREE_RANKS ? 2 : PATHS);
    for (int kind = 0; kind < LENGTH(kinds); kind++) {
        for (call.turn = 0; call.turn < turns; call.turn++) {
            call.kind = kinds[kind];
            call.longest = longest[call.turn % LENGTH(longest)];
            call.in_place = call.kind < SCATTER && call.turn % 4 == 3;
            run_and_verify(&call);
        }
    }
    MPI_Comm_free(&comm);
}

static void uneven_blocks_between_two_ranks(void **state)
{
    (void)state;
    run_ranks(2, "shared_memory", mix_sizes);
}

static void uneven_blocks_with_a_rank_for_each_path(void **state)
{
    (void)state;
    run_ranks(PATHS, "shared_memory", mix_sizes);
}

static void uneven_blocks_behind_the_tree(void **state)
{
    (void)state;
    run_ranks(TREE_RANKS, "shared_memory", mix_sizes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uneven_blocks_between_two_ranks),
        cmocka_unit_test(uneven_blocks_with_a_rank_for_each_path),
        cmocka_unit_test(uneven_blocks_behind_the_tree),
    };
    return cmocka_run_group_tests(tests, start_thread_ranks, stop_thread_ranks);
}
