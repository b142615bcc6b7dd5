/* Buffers that look as if they overlapped, or were null, and are not. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "legal/legal.h"

static const int ones[RANKS] = {1, 1, 1, 1}, zeros[RANKS] = {0};

static MPI_Datatype int_at(const int *place)
{
    MPI_Aint address;
    MPI_Datatype type;
    MPI_Get_address(place, &address);
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &type);
    return committed(type);
}

static void add_at_lower_bound(void *in, void *inout, int *count, MPI_Datatype *type)
{
    MPI_Aint lower_bound, extent;
    MPI_Type_get_extent(*type, &lower_bound, &extent);
    const int *left = (const int *)((uintptr_t)in + (uintptr_t)lower_bound);
    int *right = (int *)((uintptr_t)inout + (uintptr_t)lower_bound);
    for (int i = 0; i < *count; i++)
        right[i] += left[i];
}

/* One side is on the stack and the other on the heap, so the addresses are far apart. */
void bottom(void)
{
    int sent[RANKS], *received = allocate(RANKS, sizeof(int));
    MPI_Datatype from[RANKS], to[RANKS];
    for (int peer = 0; peer < RANKS; peer++) {
        sent[peer] = greeting(RANK, peer);
        from[peer] = int_at(&sent[peer]);
        to[peer] = int_at(&received[peer]);
    }
    for (call_kind kind = ALLTOALL; kind <= SCATTER; kind++) {
        const int places[RANKS] = {0, 1, 2, 3};
        memset(received, 0, RANKS * sizeof(int));
        if (kind == ALLTOALL)
            MPI_Alltoall(MPI_BOTTOM, 1, from[0], MPI_BOTTOM, 1, to[0], MPI_COMM_WORLD);
        else if (kind == ALLTOALLV)
            MPI_Alltoallv(MPI_BOTTOM, ones, places, from[0], MPI_BOTTOM, ones, places, to[0], MPI_COMM_WORLD);
        else if (kind == ALLTOALLW)
            MPI_Alltoallw(MPI_BOTTOM, ones, zeros, from, MPI_BOTTOM, ones, zeros, to, MPI_COMM_WORLD);
        else
            MPI_Scatter(MPI_BOTTOM, 1, from[0], MPI_BOTTOM, 1, to[0], 0, MPI_COMM_WORLD);
        for (int peer = 0; peer < RANKS; peer++)
            EXPECT(received[peer] == (kind == SCATTER && peer > 0 ? 0 : greeting(peer, RANK)));
    }

    MPI_Op add;
    MPI_Op_create(add_at_lower_bound, 1, &add);
    MPI_Reduce_scatter_block(MPI_IN_PLACE, MPI_BOTTOM, 1, from[0], add, MPI_COMM_WORLD);
    EXPECT(sent[0] == greeting(0, RANK) + greeting(1, RANK) + greeting(2, RANK) + greeting(3, RANK));
    MPI_Op_free(&add);
    for (int peer = 0; peer < RANKS; peer++) {
        MPI_Type_free(&from[peer]);
        MPI_Type_free(&to[peer]);
    }
    free(received);
}

static MPI_Datatype with_extent(MPI_Datatype type, int ints)
{
    MPI_Datatype resized;
    MPI_Type_create_resized(type, 0, ints * (MPI_Aint)sizeof(int), &resized);
    return committed(resized);
}

/* The even ints are sent and the odd ones received. */
static void alternate(int count)
{
    int *cells = allocate((size_t)count * RANKS, 2 * sizeof(int));
    for (int i = 0; i < count * RANKS; i++)
        cells[2 * i] = greeting(RANK, i);
    MPI_Datatype every_other = with_extent(MPI_INT, 2);
    MPI_Alltoall(cells, count, every_other, cells + 1, count, every_other, MPI_COMM_WORLD);
    for (int i = 0; i < count * RANKS; i++) {
        EXPECT(cells[2 * i] == greeting(RANK, i));
        EXPECT(cells[2 * i + 1] == greeting(i / count, RANK * count + i % count));
    }
    MPI_Type_free(&every_other);
    free(cells);
}

void one_array(void)
{
    alternate(FEW);
    alternate(MANY);

    const int from[RANKS] = {0, 2, 4, 6}, to[RANKS] = {1, 3, 5, 7};
    int cells[2 * RANKS] = {0};
    for (int peer = 0; peer < RANKS; peer++)
        cells[from[peer]] = greeting(RANK, peer);
    MPI_Alltoallv(cells, ones, from, MPI_INT, cells, ones, to, MPI_INT, MPI_COMM_WORLD);
    for (int peer = 0; peer < RANKS; peer++)
        EXPECT(cells[to[peer]] == greeting(peer, RANK));
    MPI_Scatterv(cells, ones, from, MPI_INT, cells + 1, 1, MPI_INT, 2, MPI_COMM_WORLD);
    EXPECT(cells[1] == greeting(2, RANK));
}

void overlapping_sends(void)
{
    const int twos[RANKS] = {2, 2, 2, 2}, sliding[RANKS] = {0, 1, 2, 3}, apart[RANKS] = {0, 2, 4, 6};
    int sent[RANKS + 1], received[RANKS][2];
    for (int i = 0; i < LENGTH(sent); i++)
        sent[i] = greeting(RANK, i);
    MPI_Alltoallv(sent, twos, sliding, MPI_INT, received, twos, apart, MPI_INT, MPI_COMM_WORLD);
    for (int peer = 0; peer < RANKS; peer++)
        EXPECT(received[peer][0] == greeting(peer, RANK) && received[peer][1] == greeting(peer, RANK + 1));

    /* With an extent of zero, every element of every block is the same int. */
    MPI_Datatype standing = with_extent(MPI_INT, 0);
    MPI_Alltoall(sent, 2, standing, received, 2, MPI_INT, MPI_COMM_WORLD);
    for (int peer = 0; peer < RANKS; peer++)
        EXPECT(received[peer][0] == greeting(peer, 0) && received[peer][1] == greeting(peer, 0));
    MPI_Type_free(&standing);
}

/* Rank 0's block comes last in the buffer and ends at 2^32, so the displacement 0 follows as if by overflow.
 */
void rotated_blocks(void)
{
    const int rotated[RANKS] = {12, 0, 4, 8}, rising[RANKS] = {0, 4, 8, 12};
    int sent[RANKS], received[RANKS];
    for (int peer = 0; peer < RANKS; peer++)
        sent[rotated[peer] / 4] = greeting(RANK, peer);
    MPI_Datatype vast = with_extent(MPI_INT, (1 << 30) - 3);
    const MPI_Datatype from[RANKS] = {vast, MPI_INT, MPI_INT, MPI_INT},
                       to[RANKS] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    MPI_Alltoallw(sent, ones, rotated, from, received, ones, rising, to, MPI_COMM_WORLD);
    for (int peer = 0; peer < RANKS; peer++)
        EXPECT(received[peer] == greeting(peer, RANK));
    MPI_Type_free(&vast);
}

/* Each peer's block arrives as `width` columns of a matrix, so all blocks' bounds overlap. */
static void receive_columns(int rows, int width)
{
    int columns = RANKS * width, *sent = allocate((size_t)rows * (size_t)columns, sizeof(int));
    int *matrix = allocate((size_t)rows * (size_t)columns, sizeof(int));
    for (int i = 0; i < rows * columns; i++)
        sent[i] = greeting(RANK, i);
    MPI_Datatype strided;
    MPI_Type_vector(rows, 1, columns, MPI_INT, &strided);
    MPI_Datatype column = with_extent(strided, 1);
    MPI_Alltoall(sent, rows * width, MPI_INT, matrix, width, column, MPI_COMM_WORLD);
    for (int i = 0; i < rows * columns; i++) {
        int row = i / columns, peer = i % columns / width;
        EXPECT(matrix[i] == greeting(peer, (RANK * width + i % width) * rows + row));
    }

    memcpy(matrix, sent, (size_t)rows * (size_t)columns * sizeof(int));
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, matrix, width, column, MPI_COMM_WORLD);
    for (int i = 0; i < rows * columns; i++)
        EXPECT(matrix[i] == greeting(i % columns / width, i / columns * columns + RANK * width + i % width));
    MPI_Type_free(&column);
    MPI_Type_free(&strided);
    free(sent);
    free(matrix);
}

void interleaved_columns(void)
{
    receive_columns(3, 1);
    receive_columns(5, 2);
    receive_columns(701, 129);
}

/* Signalling NaNs at odd addresses: copying them as values would fault, or quieten them. */
void unaligned_bytes(void)
{
    const uint64_t signalling = 0x7ff0000000000001U;
    const int from[RANKS] = {1, 10, 19, 28}, to[RANKS] = {27, 19, 11, 3};
    const MPI_Datatype types[RANKS] = {MPI_DOUBLE, MPI_DOUBLE, MPI_DOUBLE, MPI_DOUBLE};
    unsigned char sent[40] = {0}, received[40] = {0}, expected[40] = {0};
    for (int peer = 0; peer < RANKS; peer++) {
        memcpy(sent + from[peer], &(uint64_t){signalling + (uint64_t)greeting(RANK, peer)}, 8);
        memcpy(expected + to[peer], &(uint64_t){signalling + (uint64_t)greeting(peer, RANK)}, 8);
    }
    MPI_Alltoallw(sent, ones, from, types, received, ones, to, types, MPI_COMM_WORLD);
    EXPECT(memcmp(received, expected, sizeof expected) == 0);
}
