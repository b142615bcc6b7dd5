/* Types that differ between the two sides and still match. */
#include <string.h>

#include "legal/legal.h"

void empty_in_bytes(void)
{
    MPI_Datatype nothing;
    MPI_Type_contiguous(0, MPI_DOUBLE, &nothing);
    MPI_Type_commit(&nothing);
    int value = 7;
    bool odd = RANK % 2;
    MPI_Alltoall(NULL, 5, nothing, &value, 0, MPI_INT, MPI_COMM_WORLD);
    MPI_Alltoall(&value, odd ? 5 : 0, odd ? nothing : MPI_INT, &value, RANK, nothing, MPI_COMM_WORLD);
    MPI_Scatter(&value, 0, MPI_FLOAT, &value, RANK, nothing, 3, MPI_COMM_WORLD);
    EXPECT(value == 7);

    /* Only rank 0 sends, and only to rank 1. */
    int to_counts[RANKS] = {5, 5, 5, 5}, from_counts[RANKS] = {0}, zeros[RANKS] = {0}, received = 0;
    MPI_Datatype to_types[RANKS] = {nothing, nothing, nothing, nothing};
    const MPI_Datatype from_types[RANKS] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    if (RANK == 0) {
        to_counts[1] = 1;
        to_types[1] = MPI_INT;
    }
    from_counts[0] = RANK == 1;
    MPI_Alltoallw(&value, to_counts, zeros, to_types, &received, from_counts, zeros, from_types,
                  MPI_COMM_WORLD);
    EXPECT(received == (RANK == 1 ? 7 : 0));
    MPI_Type_free(&nothing);
}

static void pair_against_ints(void)
{
    int sent[2 * RANKS], received[2 * RANKS];
    for (int i = 0; i < 2 * RANKS; i++)
        sent[i] = greeting(RANK, i);
    MPI_Alltoall(sent, 1, MPI_2INT, received, 2, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < 2 * RANKS; i++)
        EXPECT(received[i] == greeting(i / 2, 2 * RANK + i % 2));
}

static void pair_with_gap(void)
{
    enum { GAP = 0x7777 };
    struct {
        short value, gap;
        int index;
    } sent[RANKS], received[RANKS];
    for (int peer = 0; peer < RANKS; peer++) {
        sent[peer].value = sent[peer].gap = (short)greeting(RANK, peer);
        sent[peer].index = RANK;
        received[peer].gap = GAP;
    }
    MPI_Alltoall(sent, 1, MPI_SHORT_INT, received, 1, MPI_SHORT_INT, MPI_COMM_WORLD);
    for (int peer = 0; peer < RANKS; peer++) {
        EXPECT(received[peer].value == greeting(peer, RANK) && received[peer].index == peer);
        EXPECT(received[peer].gap == GAP);
    }
}

/* Odd ranks send packed, the upper ranks receive packed. */
static void packed_against_doubles(void)
{
    const int bytes = sizeof(double);
    double sent[RANKS], received[RANKS];
    char packed_out[sizeof sent], packed_in[sizeof received];
    bool send_packed = RANK % 2, receive_packed = RANK >= 2;
    for (int peer = 0; peer < RANKS; peer++)
        sent[peer] = greeting(RANK, peer);
    MPI_Pack(sent, RANKS, MPI_DOUBLE, packed_out, sizeof packed_out, &(int){0}, MPI_COMM_WORLD);
    MPI_Alltoall(send_packed ? (void *)packed_out : sent, send_packed ? bytes : 1,
                 send_packed ? MPI_PACKED : MPI_DOUBLE, receive_packed ? (void *)packed_in : received,
                 receive_packed ? bytes : 1, receive_packed ? MPI_PACKED : MPI_DOUBLE, MPI_COMM_WORLD);
    if (receive_packed)
        MPI_Unpack(packed_in, sizeof packed_in, &(int){0}, received, RANKS, MPI_DOUBLE, MPI_COMM_WORLD);
    for (int peer = 0; peer < RANKS; peer++)
        EXPECT(received[peer] == greeting(peer, RANK));

    MPI_Scatter(packed_out, bytes, MPI_PACKED, received, 1, MPI_DOUBLE, 2, MPI_COMM_WORLD);
    EXPECT(received[0] == greeting(2, RANK));
}

void pairs_and_packed(void)
{
    pair_against_ints();
    pair_with_gap();
    packed_against_doubles();
}

/* Both types are contiguous, of at most 32 bytes. */
static void exchange_one(MPI_Datatype send_type, MPI_Datatype receive_type)
{
    unsigned char sent[32 * RANKS], received[32 * RANKS] = {0};
    int size;
    MPI_Type_size(send_type, &size);
    for (int i = 0; i < size * RANKS; i++)
        sent[i] = (unsigned char)greeting(RANK, i);
    MPI_Alltoall(sent, 1, send_type, received, 1, receive_type, MPI_COMM_WORLD);
    for (int i = 0; i < size * RANKS; i++)
        EXPECT(received[i] == (unsigned char)greeting(i / size, RANK * size + i % size));
}

void unusual_types(void)
{
    MPI_Datatype sized[4];
    MPI_Type_create_f90_integer(9, &sized[0]);
    MPI_Type_create_f90_real(15, MPI_UNDEFINED, &sized[1]);
    MPI_Type_create_f90_complex(6, MPI_UNDEFINED, &sized[2]);
    MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &sized[3]);
    for (int i = 0; i < LENGTH(sized); i++) {
        MPI_Datatype wrapped;
        MPI_Type_contiguous(1, sized[i], &wrapped);
        MPI_Type_commit(&wrapped);
        exchange_one(sized[i], wrapped);
        MPI_Type_free(&wrapped);
    }

    /* The duplicate of a committed type is committed, and outlives the original. */
    MPI_Datatype original, duplicate, deep;
    MPI_Type_contiguous(3, MPI_INT, &original);
    MPI_Type_commit(&original);
    exchange_one(original, original);
    MPI_Type_dup(original, &duplicate);
    MPI_Type_free(&original);
    MPI_Type_dup(duplicate, &deep);
    for (int level = 0; level < 30; level++) {
        MPI_Datatype inner = deep;
        MPI_Type_vector(1, 1, 2, inner, &deep);
        MPI_Type_free(&inner);
    }
    MPI_Type_commit(&deep);
    exchange_one(duplicate, deep);
    MPI_Type_free(&duplicate);
    MPI_Type_free(&deep);
}

/* Each round's type gets the handle that the last one freed, with another layout. */
void reused_type_handles(void)
{
    enum { LONGEST = 6 };
    for (int stride = 1; stride < LONGEST; stride++) {
        int sent[RANKS * LONGEST], received[RANKS][2];
        for (int i = 0; i < LENGTH(sent); i++)
            sent[i] = greeting(RANK, i);
        MPI_Datatype ends;
        MPI_Type_vector(2, 1, stride, MPI_INT, &ends);
        MPI_Type_commit(&ends);
        MPI_Alltoall(sent, 1, ends, received, 2, MPI_INT, MPI_COMM_WORLD);
        MPI_Type_free(&ends);
        for (int peer = 0; peer < RANKS; peer++) {
            EXPECT(received[peer][0] == greeting(peer, RANK * (stride + 1)));
            EXPECT(received[peer][1] == received[peer][0] + stride);
        }
    }
}

/* Every other element of an array, whose unused bytes are not zero. */
void long_doubles_with_padding(void)
{
    enum { EACH = 3, SPAN = 2 * EACH };
    long double sent[MAX_RANKS][SPAN], received[MAX_RANKS][SPAN];
    const int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_LONG_DOUBLE, 0, 2 * sizeof(long double), &spaced);
    MPI_Type_commit(&spaced);
    memset(sent, 0x5a, sizeof sent);
    for (int peer = 0; peer < size; peer++)
        for (int index = 0; index < SPAN; index++)
            sent[peer][index] = rank + index;
    MPI_Alltoall(sent, EACH, spaced, received, EACH, spaced, MPI_COMM_WORLD);
    MPI_Bcast(sent, EACH, spaced, 0, MPI_COMM_WORLD);
    for (int peer = 0; peer < size; peer++)
        for (int index = 0; index < SPAN; index += 2)
            EXPECT(received[peer][index] == peer + index && sent[0][index] == index);
    MPI_Type_free(&spaced);
}
