/* Reductions that the random test does not reach. */
#include <complex.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "legal/legal.h"

/* An element of 1.2 MB: after a lead of unused words, every other word is data. */
enum { WORDS = 300007, LEAD = 5, SPAN = LEAD + 2 * WORDS, GAP = 77 };

static MPI_Datatype element_type;

/* Appends decimal digits, so the result spells the order in which the ranks were combined. */
static void append_digits(void *in, void *inout, int *count, MPI_Datatype *type)
{
    EXPECT(*type == element_type);
    const int *left = in;
    int *right = inout;
    for (int element = 0; element < *count; element++, left += SPAN, right += SPAN)
        for (int i = LEAD; i < SPAN; i += 2) {
            int shifted = left[i];
            for (int rest = right[i]; rest > 0; rest /= 10)
                shifted *= 10;
            right[i] += shifted;
        }
}

static bool is_data(int word)
{
    return word % SPAN >= LEAD && (word % SPAN - LEAD) % 2 == 0;
}

static int digit(int rank, int word)
{
    return (rank + word) % 9 + 1;
}

static void reduce_huge_elements(MPI_Op append, bool in_place)
{
    const int counts[RANKS] = {2, 0, 1, 1}, first[RANKS] = {0, 2, 2, 3}, rank = RANK, words = RANKS * SPAN;
    int *sent = allocate(RANKS * SPAN, sizeof(int)), *received = allocate(RANKS * SPAN, sizeof(int));
    for (int word = 0; word < words; word++)
        received[word] = sent[word] = is_data(word) ? digit(rank, word) : GAP + rank;
    MPI_Reduce_scatter(in_place ? MPI_IN_PLACE : sent, received, counts, element_type, append,
                       MPI_COMM_WORLD);
    for (int word = 0; word < words; word++) {
        int expected = 0;
        for (int peer = 0; peer < RANKS; peer++)
            expected = 10 * expected + digit(peer, first[rank] * SPAN + word);
        EXPECT(received[word] == (is_data(word) && word < counts[rank] * SPAN ? expected : sent[word]));
    }
    free(sent);
    free(received);
}

void huge_element(void)
{
    MPI_Datatype strided, shifted;
    MPI_Op append;
    const MPI_Aint lead = LEAD * sizeof(int);
    MPI_Type_vector(WORDS, 1, 2, MPI_INT, &strided);
    MPI_Type_create_hindexed_block(1, 1, &lead, strided, &shifted);
    MPI_Type_create_resized(shifted, lead - 8, SPAN * sizeof(int), &element_type);
    MPI_Type_commit(&element_type);
    MPI_Op_create(append_digits, 0, &append);
    reduce_huge_elements(append, false);
    reduce_huge_elements(append, true);
    MPI_Op_free(&append);
    MPI_Type_free(&element_type);
    MPI_Type_free(&shifted);
    MPI_Type_free(&strided);
}

/* `operand` and `result` are expressions in `rank` and `i`, the index within the whole vector. */
#define EXPECT_REDUCTION(c_type, type, op, operand, result)                        \
    do {                                                                           \
        enum { COUNT = 37 };                                                       \
        c_type sent[RANKS * COUNT], received[COUNT];                               \
        for (int i = 0; i < RANKS * COUNT; i++)                                    \
            sent[i] = (c_type)(operand);                                           \
        MPI_Reduce_scatter_block(sent, received, COUNT, type, op, MPI_COMM_WORLD); \
        for (int i = rank * COUNT; i < (rank + 1) * COUNT; i++)                    \
            EXPECT(received[i % COUNT] == (c_type)(result));                       \
    } while (0)

void other_numbers(void)
{
    const int rank = RANK;
    EXPECT_REDUCTION(long double, MPI_LONG_DOUBLE, MPI_SUM, i + rank * 0.25L, 4 * i + 1.5L);
    EXPECT_REDUCTION(long double, MPI_LONG_DOUBLE, MPI_MIN, i - rank, i - 3);
    EXPECT_REDUCTION(float complex, MPI_C_FLOAT_COMPLEX, MPI_SUM, CMPLX(i, rank), CMPLX(4 * i, 6));
    EXPECT_REDUCTION(double complex, MPI_C_DOUBLE_COMPLEX, MPI_PROD, CMPLX(i, i), -4.0 * i * i * i * i);
    EXPECT_REDUCTION(long double complex, MPI_C_LONG_DOUBLE_COMPLEX, MPI_SUM, CMPLX(rank, i),
                     CMPLX(6, 4 * i));
    EXPECT_REDUCTION(bool, MPI_C_BOOL, MPI_LXOR, rank < i % 5, i % 5 % 2);
    EXPECT_REDUCTION(unsigned char, MPI_BYTE, MPI_BOR, (i % 16) << rank,
                     i % 16 | i % 16 * 2 | i % 16 * 4 | i % 16 * 8);
    EXPECT_REDUCTION(char, MPI_CHAR, MPI_SUM, i % 20 + rank, i % 20 * 4 + 6);
    EXPECT_REDUCTION(MPI_Aint, MPI_AINT, MPI_MAX, i * rank, 3 * i);
    EXPECT_REDUCTION(MPI_Offset, MPI_OFFSET, MPI_SUM, i, 4 * i);
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] += ((int *)in)[i];
}

static void keep_left(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    memcpy(inout, in, (size_t)*count * sizeof(int));
}

/* The same call again, but that the freed operation's handle now names one that does not commute. */
void reused_operation_handles(void)
{
    int *sent = allocate(RANKS * MANY, sizeof(int)), *received = allocate(MANY, sizeof(int));
    for (int i = 0; i < RANKS * MANY; i++)
        sent[i] = RANK + 1;
    for (int turn = 0; turn < 6; turn++) {
        const bool commutes = turn % 2 == 0;
        MPI_Op op;
        MPI_Op_create(commutes ? add : keep_left, commutes, &op);
        MPI_Reduce_scatter_block(sent, received, MANY, MPI_INT, op, MPI_COMM_WORLD);
        MPI_Op_free(&op);
        for (int i = 0; i < MANY; i++)
            EXPECT(received[i] == (commutes ? 10 : 1));
    }
    free(sent);
    free(received);
}

/* Sums whose rounding depends on their order, while each rank in turn arrives late. Prints a hash of the
 * results, to compare between runs. */
void same_bits(void)
{
    const int counts[] = {50, MANY};
    uint64_t hash = 0;
    for (int size = 0; size < LENGTH(counts); size++) {
        size_t count = (size_t)counts[size], bytes = count * sizeof(double);
        double *sent = allocate(RANKS, bytes), *sums = allocate(RANKS, bytes);
        for (size_t i = 0; i < RANKS * count; i++)
            sent[i] = (double)(1 << (i * 7 + (size_t)RANK * 11) % 29) / (double)(i + 3);
        for (int late = 0; late < RANKS; late++) {
            if (RANK == late)
                usleep(10000);
            double *sum = sums + (size_t)late * count;
            MPI_Reduce_scatter_block(sent, sum, (int)count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
            EXPECT(memcmp((void *)sum, (void *)sums, bytes) == 0);
        }
        for (size_t i = 0; i < bytes; i++)
            hash = hash * 1000003 + ((unsigned char *)sums)[i];
        free(sent);
        free(sums);
    }
    MPI_Allreduce(MPI_IN_PLACE, &hash, 1, MPI_UINT64_T, MPI_BXOR, MPI_COMM_WORLD);
    if (RANK == 0)
        printf("bits %016llx\n", (unsigned long long)hash);
}

enum { LONGEST_WHOLE = 8192 };
static int whole_length;

/* Keeps the vector whose first entry is the larger. */
static void keep_larger(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    EXPECT(*count == whole_length);
    if (*(int *)in > *(int *)inout)
        memcpy(inout, in, (size_t)whole_length * sizeof(int));
}

void operation_on_a_whole_vector(void)
{
    static int own[LONGEST_WHOLE], best[LONGEST_WHOLE];
    MPI_Op op;
    MPI_Op_create(keep_larger, false, &op);
    for (whole_length = LONGEST_WHOLE / 16; whole_length <= LONGEST_WHOLE; whole_length *= 2) {
        for (int index = 0; index < whole_length; index++)
            own[index] = index ? -RANK : RANK;
        MPI_Allreduce(own, best, whole_length, MPI_INT, op, MPI_COMM_WORLD);
        EXPECT(best[0] == RANKS - 1 && best[whole_length - 1] == 1 - RANKS);
        MPI_Reduce(own, best, whole_length, MPI_INT, op, 0, MPI_COMM_WORLD);
        EXPECT(best[whole_length - 1] == 1 - RANKS);
        MPI_Scan(own, best, whole_length, MPI_INT, op, MPI_COMM_WORLD);
        EXPECT(best[whole_length - 1] == -RANK);
    }
    MPI_Op_free(&op);
}
