/* Pairs whose two directions differ in size, from call to call. */
#include <stdlib.h>

#include "legal/legal.h"

typedef struct {
    const int *counts;
    int choices, turn;
} sizes;

static int draw(int turn, int from, int to, int choices)
{
    unsigned long long bits =
        (unsigned)(turn * RANKS * RANKS + from * RANKS + to + 1) * 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9ULL;
    return (int)((bits >> 33) % (unsigned)choices);
}

/* Each sender has a limit of its own, so that the ranks' largest blocks differ too. */
static int count_for(sizes given, int from, int to)
{
    const int limit = given.turn % 2 ? given.choices : 1 + draw(~given.turn & 0xffff, from, 0, given.choices);
    return given.counts[draw(given.turn, from, to, limit)];
}

static int value(sizes given, int from, int to, int index)
{
    return greeting(from, to) + 1000 * index + 7 * given.turn;
}

static int *lay_out(const int *counts, int *starts)
{
    int total = 0;
    for (int peer = 0; peer < RANKS; total += counts[peer++])
        starts[peer] = total;
    return allocate((size_t)total + 1, sizeof(int));
}

static int *outgoing(sizes given, const int *counts, int *starts)
{
    const int rank = RANK;
    int *data = lay_out(counts, starts);
    for (int peer = 0; peer < RANKS; peer++)
        for (int index = 0; index < counts[peer]; index++)
            data[starts[peer] + index] = value(given, rank, peer, index);
    return data;
}

static void exchange(sizes given)
{
    const int rank = RANK;
    int sent[RANKS], expected[RANKS], from[RANKS], to[RANKS];
    for (int peer = 0; peer < RANKS; peer++) {
        sent[peer] = count_for(given, rank, peer);
        expected[peer] = count_for(given, peer, rank);
    }
    int *send = outgoing(given, sent, from), *receive = lay_out(expected, to);
    MPI_Alltoallv(send, sent, from, MPI_INT, receive, expected, to, MPI_INT, MPI_COMM_WORLD);
    for (int peer = 0; peer < RANKS; peer++)
        for (int index = 0; index < expected[peer]; index++)
            EXPECT(receive[to[peer] + index] == value(given, peer, rank, index));
    free(send);
    free(receive);
}

static void reduce(sizes given, bool in_place)
{
    const int rank = RANK;
    int counts[RANKS], starts[RANKS];
    for (int peer = 0; peer < RANKS; peer++)
        counts[peer] = count_for(given, 0, peer);
    int *vector = outgoing(given, counts, starts), *apart = allocate((size_t)counts[rank] + 1, sizeof(int));
    int *result = in_place ? vector : apart;
    MPI_Reduce_scatter(in_place ? MPI_IN_PLACE : vector, result, counts, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int index = 0; index < counts[rank]; index++) {
        int sum = 0;
        for (int peer = 0; peer < RANKS; peer++)
            sum += value(given, peer, rank, index);
        EXPECT(result[index] == sum);
    }
    free(vector);
    free(apart);
}

static void take_turns(const int *counts, int choices, int turns)
{
    for (int turn = 0; turn < turns; turn++) {
        const sizes given = {counts, choices, turn};
        set_context("turn %d", turn);
        exchange(given);
        if (turn % 3 == 0)
            MPI_Barrier(MPI_COMM_WORLD);
        if (turn % 5 < 3)
            reduce(given, turn % 5 == 2);
    }
}

/* From no piece of a pipeline to twelve, whole and not. */
void lopsided_long_blocks(void)
{
    const int counts[] = {0, 1, 9000, 16384, 20000, 32768, 40000, 65536, MANY, 100000, 131072, 196608};
    take_turns(counts, LENGTH(counts), 40);
}

/* On both sides of each size at which an eager block goes another way. */
void lopsided_short_blocks(void)
{
    const int counts[] = {0, 1, 4, 8, 9, 100, 240, 241, 256, 1000, 2720};
    take_turns(counts, LENGTH(counts), 300);
}
