/* Small calls on 4 ranks, with their results written out. */
#include <string.h>

#include "support/support.h"

enum { RANKS = 4, INTS = 8, NOTHING = -1 };

#define RANK rank_in(MPI_COMM_WORLD)
#define ZERO_TO_SEVEN          \
    {                          \
        0, 1, 2, 3, 4, 5, 6, 7 \
    }
#define EMPTY                                                                  \
    {                                                                          \
        NOTHING, NOTHING, NOTHING, NOTHING, NOTHING, NOTHING, NOTHING, NOTHING \
    }

/* The first `count` ints are as expected, and the rest as they were in `before`. */
static void expect_ints(const int *actual, const int *expected, int count, const int *before)
{
    for (int i = 0; i < INTS; i++)
        if (actual[i] != (i < count ? expected[i] : before[i]))
            fail("int %d is %d, not %d", i, actual[i], i < count ? expected[i] : before[i]);
}

static void prefix_sums(const int *counts, int *sums)
{
    for (int i = 0, sum = 0; i < RANKS; sum += counts[i++])
        sums[i] = sum;
}

static const int ascending[INTS] = ZERO_TO_SEVEN, empty[INTS] = EMPTY;

static void alltoall(void)
{
    int received[INTS] = EMPTY, both[INTS] = ZERO_TO_SEVEN, expected[] = {RANK, RANK, RANK, RANK};
    MPI_Alltoall(ascending, 1, MPI_INT, received, 1, MPI_INT, MPI_COMM_WORLD);
    expect_ints(received, expected, RANKS, empty);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, both, 1, MPI_INT, MPI_COMM_WORLD);
    expect_ints(both, expected, RANKS, ascending);
}

static void alltoallv(void)
{
    const int counts[RANKS][RANKS] = {{2, 3, 1, 2}, {3, 2, 2, 1}, {2, 1, 3, 2}, {1, 2, 2, 3}};
    const int expected[RANKS][INTS] = {{0, 1, 0, 1, 2, 0, 1, 0},
                                       {2, 3, 4, 3, 4, 2, 1, 2},
                                       {5, 5, 6, 3, 4, 5, 3, 4},
                                       {6, 7, 7, 6, 7, 5, 6, 7}};
    int column[RANKS], from[RANKS], to[RANKS], received[INTS] = EMPTY;
    for (int peer = 0; peer < RANKS; peer++)
        column[peer] = counts[peer][RANK];
    prefix_sums(counts[RANK], from);
    prefix_sums(column, to);
    MPI_Alltoallv(ascending, counts[RANK], from, MPI_INT, received, column, to, MPI_INT, MPI_COMM_WORLD);
    expect_ints(received, expected[RANK], INTS, empty);
}

static void alltoallv_in_place(void)
{
    const int counts[RANKS][RANKS] = {{2, 3, 1, 2}, {3, 1, 2, 2}, {1, 2, 2, 3}, {2, 2, 3, 1}};
    const int expected[RANKS][INTS] = {{0, 1, 0, 1, 2, 0, 0, 1},
                                       {2, 3, 4, 3, 1, 2, 2, 3},
                                       {5, 4, 5, 3, 4, 4, 5, 6},
                                       {6, 7, 6, 7, 5, 6, 7, 7}};
    int places[RANKS], both[INTS] = ZERO_TO_SEVEN;
    prefix_sums(counts[RANK], places);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, both, counts[RANK], places, MPI_INT,
                  MPI_COMM_WORLD);
    expect_ints(both, expected[RANK], INTS, empty);
}

/* Four values side by side, without padding. */
typedef struct {
    unsigned char bytes[RANKS * sizeof(double)];
    int places[RANKS];
    MPI_Datatype types[RANKS];
} packed;

/* `kinds` has a letter for each field: char, int, float or double. */
static packed pack(const char *kinds, const double *values)
{
    packed record = {.bytes = {0}};
    for (int i = 0, at = 0, size; i < RANKS; i++, at += size) {
        char as_char = (char)values[i];
        int as_int = (int)values[i];
        float as_float = (float)values[i];
        const void *forms[] = {&as_char, &as_int, &as_float, &values[i]};
        const MPI_Datatype types[] = {MPI_CHAR, MPI_INT, MPI_FLOAT, MPI_DOUBLE};
        size_t kind = strcspn("cifd", (char[]){kinds[i], '\0'});
        MPI_Type_size(types[kind], &size);
        memcpy(record.bytes + at, forms[kind], (size_t)size);
        record.places[i] = at;
        record.types[i] = types[kind];
    }
    return record;
}

static const int ones[RANKS] = {1, 1, 1, 1};

static void alltoallw(void)
{
    const char *kinds[RANKS] = {"cccc", "iiii", "ffff", "dddd"};
    const double values[RANKS] = {'a', 1, 1.5, 3.2}, mine = values[RANK];
    packed sent = pack("cifd", values), received = pack(kinds[RANK], (double[RANKS]){0});
    MPI_Alltoallw(sent.bytes, ones, sent.places, sent.types, received.bytes, ones, received.places,
                  received.types, MPI_COMM_WORLD);
    packed expected = pack(kinds[RANK], (double[]){mine, mine, mine, mine});
    EXPECT(memcmp(received.bytes, expected.bytes, sizeof expected.bytes) == 0);
}

static void alltoallw_in_place(void)
{
    const char *kinds[RANKS] = {"cifd", "ifdc", "fdci", "dcif"};
    const double before[RANKS][RANKS] = {
        {'a', 1, 1.5, 3.2}, {2, 2.5, 4.2, 'b'}, {3.5, 5.2, 'c', 3}, {6.2, 'd', 4, 4.5}};
    const double after[RANKS][RANKS] = {
        {'a', 2, 3.5, 6.2}, {1, 2.5, 5.2, 'd'}, {1.5, 4.2, 'c', 4}, {3.2, 'b', 3, 4.5}};
    packed both = pack(kinds[RANK], before[RANK]), expected = pack(kinds[RANK], after[RANK]);
    MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, both.bytes, ones, both.places, both.types, MPI_COMM_WORLD);
    EXPECT(memcmp(both.bytes, expected.bytes, sizeof expected.bytes) == 0);
}

static void reduce_scatter_block(void)
{
    const int expected[RANKS][2] = {{0, 4}, {8, 12}, {16, 20}, {24, 28}};
    int received[INTS] = EMPTY, both[INTS] = ZERO_TO_SEVEN;
    MPI_Reduce_scatter_block(ascending, received, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    expect_ints(received, expected[RANK], 2, empty);
    MPI_Reduce_scatter_block(MPI_IN_PLACE, both, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    expect_ints(both, expected[RANK], 2, ascending);
}

static void reduce_scatter(void)
{
    const int counts[RANKS] = {2, 3, 1, 2}, expected[RANKS][3] = {{0, 4}, {8, 12, 16}, {20}, {24, 28}};
    int received[INTS] = EMPTY;
    MPI_Reduce_scatter(ascending, received, counts, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    expect_ints(received, expected[RANK], counts[RANK], empty);
}

static void scatter(void)
{
    const int root = 2, expected[RANKS][2] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}};
    int sent[INTS] = ZERO_TO_SEVEN, received[INTS] = EMPTY, again[INTS] = EMPTY;
    MPI_Scatter(sent, 2, MPI_INT, received, 2, MPI_INT, root, MPI_COMM_WORLD);
    expect_ints(received, expected[RANK], 2, empty);
    MPI_Scatter(sent, 2, MPI_INT, RANK == root ? MPI_IN_PLACE : again, 2, MPI_INT, root, MPI_COMM_WORLD);
    expect_ints(again, expected[RANK], RANK == root ? 0 : 2, empty);
    expect_ints(sent, ascending, INTS, empty);
}

static void scatterv(void)
{
    const int sent[] = {10, 11, 12, 13, 14, 15, 16, 17, 18, 19}, counts[RANKS] = {1, 2, 3, 4};
    const int expected[RANKS][4] = {{10}, {11, 12}, {13, 14, 15}, {16, 17, 18, 19}};
    int places[RANKS], received[INTS] = EMPTY;
    prefix_sums(counts, places);
    MPI_Scatterv(sent, counts, places, MPI_INT, received, counts[RANK], MPI_INT, 2, MPI_COMM_WORLD);
    expect_ints(received, expected[RANK], counts[RANK], empty);
}

int main(void)
{
    void (*const examples[])(void) = {alltoall,
                                      alltoallv,
                                      alltoallv_in_place,
                                      alltoallw,
                                      alltoallw_in_place,
                                      reduce_scatter_block,
                                      reduce_scatter,
                                      scatter,
                                      scatterv};
    start_mpi(MPI_THREAD_SINGLE);
    EXPECT(size_of(MPI_COMM_WORLD) == RANKS);
    for (int i = 0; i < LENGTH(examples); i++) {
        set_context("example %d", i + 1);
        examples[i]();
    }
    return MPI_Finalize();
}
