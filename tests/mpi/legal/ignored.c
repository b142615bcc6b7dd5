/* Arguments that the standard says are ignored hold rubbish, and pointers that crash whoever reads them. */
#include <limits.h>
#include <stdint.h>

#include "legal/legal.h"

#define WILD ((void *)(uintptr_t)0x1008)
#define WILD_TYPE ((MPI_Datatype)(uintptr_t)0x1008)

enum { WILD_COUNT = -12345 };

static const int ones[RANKS] = {1, 1, 1, 1}, zeros[RANKS] = {0}, places[RANKS] = {0, 1, 2, 3};
static const int byte_places[RANKS] = {0, sizeof(int), 2 * sizeof(int), 3 * sizeof(int)};

static void greet_all(int *values)
{
    for (int peer = 0; peer < RANKS; peer++)
        values[peer] = greeting(RANK, peer);
}

static void expect_greetings(const int *values)
{
    for (int peer = 0; peer < RANKS; peer++)
        EXPECT(values[peer] == greeting(peer, RANK));
}

void ignored_in_scatters(void)
{
    for (int root = 0; root < RANKS; root++) {
        int sent[RANKS], first = 0, second = 0;
        greet_all(sent);
        if (RANK == root) {
            MPI_Scatter(sent, 1, MPI_INT, MPI_IN_PLACE, WILD_COUNT, WILD_TYPE, root, MPI_COMM_WORLD);
            MPI_Scatterv(sent, ones, places, MPI_INT, MPI_IN_PLACE, WILD_COUNT, WILD_TYPE, root,
                         MPI_COMM_WORLD);
            continue;
        }
        MPI_Scatter(WILD, WILD_COUNT, WILD_TYPE, &first, 1, MPI_INT, root, MPI_COMM_WORLD);
        MPI_Scatterv(&second, WILD, WILD, WILD_TYPE, &second, 1, MPI_INT, root, MPI_COMM_WORLD);
        EXPECT(first == greeting(root, RANK) && second == first);
    }
}

void ignored_in_place(void)
{
    const MPI_Datatype types[RANKS] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    int values[RANKS];
    greet_all(values);
    MPI_Alltoall(MPI_IN_PLACE, WILD_COUNT, WILD_TYPE, values, 1, MPI_INT, MPI_COMM_WORLD);
    expect_greetings(values);
    greet_all(values);
    MPI_Alltoallv(MPI_IN_PLACE, WILD, WILD, WILD_TYPE, values, ones, places, MPI_INT, MPI_COMM_WORLD);
    expect_greetings(values);
    greet_all(values);
    MPI_Alltoallw(MPI_IN_PLACE, WILD, WILD, WILD, values, ones, byte_places, types, MPI_COMM_WORLD);
    expect_greetings(values);
}

/* A ring among the ranks but the last, which has nothing to move and no buffers. */
static void ring_with_wild_rest(MPI_Datatype rubbish)
{
    const int last = RANKS - 1, next = (RANK + 1) % last, previous = (RANK + last - 1) % last;
    int to_counts[RANKS] = {0}, from_counts[RANKS] = {0};
    int to[RANKS] = {INT_MAX, INT_MIN, -1, INT_MAX}, from[RANKS] = {INT_MIN, INT_MAX, INT_MAX, -7};
    MPI_Datatype to_types[RANKS], from_types[RANKS], type = RANK == last ? rubbish : MPI_INT;
    for (int peer = 0; peer < RANKS; peer++)
        to_types[peer] = from_types[peer] = rubbish;
    if (RANK != last) {
        to_counts[next] = from_counts[previous] = 1;
        to[next] = from[previous] = 0;
        to_types[next] = from_types[previous] = MPI_INT;
    }
    int sent = greeting(RANK, next), first = 0, second = 0;
    const void *source = RANK == last ? WILD : &sent;
    MPI_Alltoallv(source, to_counts, to, type, RANK == last ? WILD : &first, from_counts, from, type,
                  MPI_COMM_WORLD);
    MPI_Alltoallw(source, to_counts, to, to_types, RANK == last ? NULL : &second, from_counts, from,
                  from_types, MPI_COMM_WORLD);
    EXPECT(RANK == last || (first == greeting(previous, RANK) && second == first));
}

static void scatter_to_one(MPI_Datatype rubbish)
{
    const int counts[RANKS] = {0, 1, 0, 0}, from[RANKS] = {INT_MAX, 0, INT_MIN, -1}, sent = 42;
    int received = 0;
    if (RANK == 1)
        MPI_Scatterv(WILD, WILD, WILD, rubbish, &received, 1, MPI_INT, 0, MPI_COMM_WORLD);
    else
        MPI_Scatterv(&sent, counts, from, MPI_INT, WILD, 0, rubbish, 0, MPI_COMM_WORLD);
    EXPECT(RANK != 1 || received == sent);
}

void ignored_in_empty_blocks(void)
{
    MPI_Datatype uncommitted;
    MPI_Type_contiguous(3, MPI_FLOAT, &uncommitted);
    const MPI_Datatype rubbish[] = {MPI_DOUBLE, uncommitted, MPI_DATATYPE_NULL, WILD_TYPE};
    for (int i = 0; i < LENGTH(rubbish); i++) {
        set_context("empty blocks with rubbish type %d", i);
        ring_with_wild_rest(rubbish[i]);
        scatter_to_one(rubbish[i]);
        MPI_Alltoall(WILD, 0, rubbish[i], WILD, 0, rubbish[i], MPI_COMM_WORLD);
        MPI_Scatter(NULL, 0, rubbish[i], NULL, 0, rubbish[i], 1, MPI_COMM_WORLD);
    }
    MPI_Type_free(&uncommitted);
    MPI_Reduce_scatter(WILD, WILD, zeros, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Reduce_scatter_block(NULL, NULL, 0, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

    int sum = 0;
    MPI_Reduce_scatter(&(int){RANK}, RANK == 2 ? &sum : NULL, (int[RANKS]){0, 0, 1, 0}, MPI_INT, MPI_SUM,
                       MPI_COMM_WORLD);
    EXPECT(RANK != 2 || sum == 0 + 1 + 2 + 3);
}

void ignored_between_groups(void)
{
    MPI_Comm inter = connect_groups(2);
    int sent[RANKS], first = 0, second = 0;
    greet_all(sent);
    if (RANK == 0) {
        MPI_Scatter(WILD, WILD_COUNT, WILD_TYPE, WILD, WILD_COUNT, WILD_TYPE, MPI_PROC_NULL, inter);
        MPI_Scatterv(WILD, WILD, WILD, WILD_TYPE, WILD, WILD_COUNT, WILD_TYPE, MPI_PROC_NULL, inter);
    } else if (RANK == 1) {
        MPI_Scatter(sent, 1, MPI_INT, WILD, WILD_COUNT, WILD_TYPE, MPI_ROOT, inter);
        MPI_Scatterv(sent, ones, places, MPI_INT, WILD, WILD_COUNT, WILD_TYPE, MPI_ROOT, inter);
    } else {
        MPI_Scatter(WILD, WILD_COUNT, WILD_TYPE, &first, 1, MPI_INT, 1, inter);
        MPI_Scatterv(WILD, WILD, WILD, WILD_TYPE, &second, 1, MPI_INT, 1, inter);
        EXPECT(first == greeting(1, rank_in(inter)) && second == first);
    }
    MPI_Comm_free(&inter);
}
