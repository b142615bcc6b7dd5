/* Types and operations that the _c constructors made. */
#include "newer/newer.h"

#ifdef HAVE_PMPI_BCAST_C
enum { RANKS = 3, MOST = 32 };

#define COUNTS(...) ((const MPI_Count[]){__VA_ARGS__})

/* One element of `type` holds the ints at `places`, a list that ends in -1. Frees the type. */
static void expect_places(const char *name, MPI_Datatype *type, const int *places)
{
    set_context("%s", name);
    MPI_Datatype spaced;
    MPI_Type_create_resized_c(*type, 0, MOST * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    const int rank = rank_in(MPI_COMM_WORLD);
    int count = 0, sent[RANKS * MOST], received[RANKS * MOST];
    while (places[count] >= 0)
        count++;
    for (int i = 0; i < RANKS * MOST; i++)
        sent[i] = 1000 * rank + i;
    MPI_Alltoall(sent, 1, spaced, received, count, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < RANKS * count; i++)
        EXPECT(received[i] == 1000 * (i / count) + MOST * rank + places[i % count]);
    MPI_Type_free(&spaced);
    MPI_Type_free(type);
}

#define PLACES(...) ((const int[]){__VA_ARGS__, -1})
#define TRY(places, constructor, ...) \
    (MPI_Type_##constructor##_c(__VA_ARGS__, &type), expect_places(#constructor, &type, places))

/* Not commutative: appends a digit. */
static void append(void *in, void *inout, MPI_Count *count, MPI_Datatype *type) /* NOLINT: MPI's signature */
{
    EXPECT(*type == MPI_INT);
    for (MPI_Count i = 0; i < *count; i++) {
        int shift = 10;
        while (shift <= ((int *)inout)[i])
            shift *= 10;
        ((int *)inout)[i] += ((const int *)in)[i] * shift;
    }
}

static void large_operation(void)
{
    const int rank = rank_in(MPI_COMM_WORLD), sent[RANKS] = {rank + 1, rank + 2, rank + 3};
    int result = 0;
    MPI_Op op;
    MPI_Op_create_c(append, false, &op);
    MPI_Reduce_scatter_block_c(sent, &result, 1, MPI_INT, op, MPI_COMM_WORLD);
    EXPECT(result == 123 + 111 * rank);
    MPI_Op_free(&op);
}

void large_constructors(void)
{
    MPI_Datatype type, inner;
    TRY(PLACES(0, 1, 2), contiguous, 3, MPI_INT);
    TRY(PLACES(0, 1, 5, 6, 10, 11), vector, 3, 2, 5, MPI_INT);
    TRY(PLACES(0, 1, 3, 4), create_hvector, 2, 2, 12, MPI_INT);
    TRY(PLACES(7, 2, 3, 4), indexed, 2, COUNTS(1, 3), COUNTS(7, 2), MPI_INT);
    TRY(PLACES(7, 2, 3, 4), create_hindexed, 2, COUNTS(1, 3), COUNTS(28, 8), MPI_INT);
    TRY(PLACES(9, 10, 1, 2, 5, 6), create_indexed_block, 3, 2, COUNTS(9, 1, 5), MPI_INT);
    TRY(PLACES(9, 10, 1, 2, 5, 6), create_hindexed_block, 3, 2, COUNTS(36, 4, 20), MPI_INT);
    TRY(PLACES(7, 8, 9, 12, 13, 14), create_subarray, 2, COUNTS(4, 5), COUNTS(2, 3), COUNTS(1, 2),
        MPI_ORDER_C, MPI_INT);
    const int ways[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
              blocks[] = {MPI_DISTRIBUTE_DFLT_DARG, 2}, grid[] = {2, 2};
    TRY(PLACES(14, 15, 20, 21), create_darray, 4, 3, 2, COUNTS(4, 6), ways, blocks, grid, MPI_ORDER_C,
        MPI_INT);
    MPI_Type_vector(2, 1, 2, MPI_INT, &inner);
    const MPI_Datatype members[] = {inner, MPI_INT};
    TRY(PLACES(8, 10, 1, 2), create_struct, 2, COUNTS(1, 2), COUNTS(32, 4), members);
    MPI_Type_free(&inner);
    large_operation();
}
#endif
