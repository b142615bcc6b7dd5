/* Every collective, with the _c form on some ranks and the plain one on the others. */
#include "newer/newer.h"

#ifdef HAVE_PMPI_BCAST_C
enum { RANKS = 3, APART = 4, CAPACITY = RANKS * APART, ROOT = 1, UNTOUCHED = -1 };
typedef enum { BLOCKING, NONBLOCKING, PERSISTENT, MANNERS } manner;

static int rank, sent[CAPACITY], received[CAPACITY];
static bool is_large;
static manner how;
static MPI_Request request;

/* Each array is as wide as this rank's form wants, and at one address for both. */
typedef union {
    int plain[RANKS];
    MPI_Count counts[RANKS];
    MPI_Aint displacements[RANKS];
} array;

static int item(int from, int index)
{
    return 100 * (from + 1) + index;
}

static int sum_of(int ranks, int index)
{
    return ranks ? sum_of(ranks - 1, index) + item(ranks - 1, index) : 0;
}

static void begin(const char *name)
{
    set_context("%s%s, manner %d", name, is_large ? "_c" : "", how);
    for (int i = 0; i < CAPACITY; i++) {
        sent[i] = item(rank, i);
        received[i] = UNTOUCHED;
    }
}

static void complete(void)
{
    if (how == PERSISTENT)
        MPI_Start(&request);
    if (how != BLOCKING)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (how == PERSISTENT)
        MPI_Request_free(&request);
}

#define EITHER(name, ...) (is_large ? MPI_##name##_c(__VA_ARGS__) : MPI_##name(__VA_ARGS__))
#define CALL(blocking, nonblocking, ...)                                                                   \
    (begin(#blocking),                                                                                     \
     how == BLOCKING      ? EITHER(blocking, __VA_ARGS__, MPI_COMM_WORLD)                                  \
     : how == NONBLOCKING ? EITHER(nonblocking, __VA_ARGS__, MPI_COMM_WORLD, &request)                     \
                          : EITHER(blocking##_init, __VA_ARGS__, MPI_COMM_WORLD, MPI_INFO_NULL, &request), \
     complete())

/* Word i of the receive buffer is `value` where `condition` holds, and else untouched. */
#define EXPECT_WORDS(condition, value) \
    for (int i = 0; i < CAPACITY; i++) \
    EXPECT(received[i] == ((condition) ? (value) : UNTOUCHED))

static void with_one_count(void)
{
    CALL(Alltoall, Ialltoall, sent, 2, MPI_INT, received, 2, MPI_INT);
    EXPECT_WORDS(i < 2 * RANKS, item(i / 2, 2 * rank + i % 2));
    CALL(Scatter, Iscatter, sent, 2, MPI_INT, received, 2, MPI_INT, ROOT);
    EXPECT_WORDS(i < 2, item(ROOT, 2 * rank + i));
    CALL(Gather, Igather, sent, 2, MPI_INT, received, 2, MPI_INT, ROOT);
    EXPECT_WORDS(rank == ROOT && i < 2 * RANKS, item(i / 2, i % 2));
    CALL(Allgather, Iallgather, sent, 2, MPI_INT, received, 2, MPI_INT);
    EXPECT_WORDS(i < 2 * RANKS, item(i / 2, i % 2));
    CALL(Bcast, Ibcast, rank == ROOT ? sent : received, 2, MPI_INT, ROOT);
    EXPECT_WORDS(rank != ROOT && i < 2, item(ROOT, i));
    CALL(Reduce_scatter_block, Ireduce_scatter_block, sent, received, 2, MPI_INT, MPI_SUM);
    EXPECT_WORDS(i < 2, sum_of(RANKS, 2 * rank + i));
    CALL(Reduce, Ireduce, sent, received, 2, MPI_INT, MPI_SUM, ROOT);
    EXPECT_WORDS(rank == ROOT && i < 2, sum_of(RANKS, i));
    CALL(Allreduce, Iallreduce, sent, received, 2, MPI_INT, MPI_SUM);
    EXPECT_WORDS(i < 2, sum_of(RANKS, i));
    CALL(Scan, Iscan, sent, received, 2, MPI_INT, MPI_SUM);
    EXPECT_WORDS(i < 2, sum_of(rank + 1, i));
    CALL(Exscan, Iexscan, sent, received, 2, MPI_INT, MPI_SUM);
    if (rank)
        EXPECT_WORDS(i < 2, sum_of(rank, i));
}

static const void *counts_of(array *storage, int first, int second, int third)
{
    *storage =
        is_large ? (array){.counts = {first, second, third}} : (array){.plain = {first, second, third}};
    return storage;
}

static const void *multiples_of(array *storage, int step)
{
    *storage = is_large ? (array){.displacements = {0, step, step + step}}
                        : (array){.plain = {0, step, step + step}};
    return storage;
}

/* Rank 2's block has `last` words, and the others' 1 and 2. Between two ranks the higher one's size holds. */
static void with_arrays(int last)
{
    static array storage[4];
    const int sizes[RANKS] = {1, 2, last}, own = sizes[rank];
    const MPI_Datatype types[RANKS] = {MPI_INT, MPI_INT, MPI_INT};
    const void *counts = counts_of(&storage[0], 1, 2, last),
               *pairs = counts_of(&storage[1], own, rank ? own : 2, last);
    const void *places = multiples_of(&storage[2], APART),
               *bytes = multiples_of(&storage[3], APART * sizeof(int));
    CALL(Alltoallv, Ialltoallv, sent, pairs, places, MPI_INT, received, pairs, places, MPI_INT);
    EXPECT_WORDS(i % APART < (i / APART > rank ? sizes[i / APART] : own),
                 item(i / APART, APART * rank + i % APART));
    CALL(Alltoallw, Ialltoallw, sent, pairs, bytes, types, received, pairs, bytes, types);
    EXPECT_WORDS(i % APART < (i / APART > rank ? sizes[i / APART] : own),
                 item(i / APART, APART * rank + i % APART));
    CALL(Scatterv, Iscatterv, sent, counts, places, MPI_INT, received, own, MPI_INT, ROOT);
    EXPECT_WORDS(i < own, item(ROOT, APART * rank + i));
    CALL(Gatherv, Igatherv, sent, own, MPI_INT, received, counts, places, MPI_INT, ROOT);
    EXPECT_WORDS(rank == ROOT && i % APART < sizes[i / APART], item(i / APART, i % APART));
    CALL(Allgatherv, Iallgatherv, sent, own, MPI_INT, received, counts, places, MPI_INT);
    EXPECT_WORDS(i % APART < sizes[i / APART], item(i / APART, i % APART));
    CALL(Reduce_scatter, Ireduce_scatter, sent, received, counts, MPI_INT, MPI_SUM);
    EXPECT_WORDS(i < own, sum_of(RANKS, rank * (rank + 1) / 2 + i));
}

/* A repeated call that differs only in the last entry of its arrays must not be taken for the one before. */
void mixed_forms(void)
{
    rank = rank_in(MPI_COMM_WORLD);
    EXPECT(size_of(MPI_COMM_WORLD) == RANKS);
    for (how = BLOCKING; how < MANNERS; how++)
        for (int turn = 0; turn < 2; turn++) {
            is_large = rank % 2 == turn;
            with_one_count();
            with_arrays(3);
            with_arrays(3);
            with_arrays(4);
        }
}
#endif
