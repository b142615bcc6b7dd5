/* recv-overlap, buffer-alias and displacement-overflow. */
#include <limits.h>

#include "wrong/wrong.h"

/* Blocks of a gibibyte, which no buffer here could hold: the call must be stopped on its arguments alone. */
enum { GIB = 1 << 30 };
static const int huge[4] = {GIB, GIB, GIB, GIB}, wrapped[4] = {0, GIB, INT_MIN, INT_MIN + GIB};
static const int zeros[4], backwards[4] = {0, 8, -16, -8};

static int alltoallv_displacements_too_close(trial *t)
{
    return MPI_Alltoallv(sent, twos, apart, MPI_INT, received, twos, INTS(0, 2, t->odd ? 3 : 4, 6), MPI_INT,
                         t->comm);
}

/* Two columns from each rank, into a matrix of 3 x 8. */
static int alltoallv_column_not_resized(trial *t)
{
    MPI_Datatype column = vector_of(3, 1, 8, MPI_INT), narrow = resized(column, sizeof(int));
    return MPI_Alltoallv(sent, INTS(6, 6, 6, 6), apart, MPI_INT, received, twos,
                         INTS(0, t->wrong ? 1 : 2, 4, 6), t->wrong ? column : narrow, t->comm);
}

static int alltoallw_displacements_in_elements(trial *t)
{
    const int *places = t->wrong ? INTS(0, 2, 4, 6) : INTS(0, 8, 16, 24);
    return MPI_Alltoallw(sent, twos, apart, ALL_OF(MPI_INT), received, twos, places, ALL_OF(MPI_INT),
                         t->comm);
}

static int alltoall_extent_too_short(trial *t)
{
    MPI_Datatype pair = resized(MPI_2INT, t->odd ? 4 : 8);
    return MPI_Alltoall(sent, 2, MPI_INT, received, 1, pair, t->comm);
}

/* The send type may. */
static int scatter_type_names_a_byte_twice(trial *t)
{
    MPI_Datatype twice = vector_of(2, 1, 0, MPI_INT);
    return MPI_Scatter(sent, 1, twice, received, 1, t->odd ? twice : MPI_2INT, 0, t->comm);
}

static int in_place_alltoallv_blocks_overlap(trial *t)
{
    return MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_INT, received, twos, t->odd ? zeros : apart, MPI_INT,
                         t->comm);
}

static int inter_alltoallv_blocks_overlap(trial *t)
{
    return MPI_Alltoallv(sent, twos, zeros, MPI_INT, received, twos, t->wrong ? zeros : apart, MPI_INT,
                         t->comm);
}

static int alltoall_one_buffer_for_both(trial *t)
{
    return MPI_Alltoall(t->wrong ? sent : MPI_IN_PLACE, 2, MPI_INT, sent, 2, MPI_INT, t->comm);
}

static int alltoallv_last_int_is_shared(trial *t)
{
    const int *places = INTS(0, 2, 4, 6);
    return MPI_Alltoallv(sent, twos, places, MPI_INT, sent + (t->odd ? 7 : 8), twos, places, MPI_INT,
                         t->comm);
}

static int alltoallw_interleaved_blocks_meet(trial *t)
{
    return MPI_Alltoallw(sent, twos, apart, ALL_OF(MPI_INT), sent, twos, INTS(8, 24, t->odd ? 39 : 40, 56),
                         ALL_OF(MPI_INT), t->comm);
}

static int scatter_root_receives_into_another_block(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, t->wrong ? sent : sent + 8, 2, MPI_INT, 2, t->comm);
}

static int scatter_root_block_lies_on_itself(trial *t)
{
    int *to = t->rank == 2 ? sent + 4 : received;
    const int result =
        MPI_Scatter(sent, 2, MPI_INT, t->rank == 2 && !t->wrong ? MPI_IN_PLACE : to, 2, MPI_INT, 2, t->comm);
    EXPECT(result != MPI_SUCCESS || to[1] == 2001 + 2 * t->rank);
    return result;
}

static int reduce_scatter_one_buffer_for_both(trial *t)
{
    return MPI_Reduce_scatter(t->wrong ? sent : MPI_IN_PLACE, sent, twos, MPI_INT, MPI_SUM, t->comm);
}

static int reduce_scatter_block_result_inside_the_vector(trial *t)
{
    return MPI_Reduce_scatter_block(sent, sent + (t->odd ? 7 : 8), 2, MPI_INT, MPI_SUM, t->comm);
}

static int inter_alltoall_one_buffer_for_both(trial *t)
{
    return MPI_Alltoall(sent, 2, MPI_INT, t->odd ? sent : received, 2, MPI_INT, t->comm);
}

static int scatterv_displacement_wraps(trial *t)
{
    return MPI_Scatterv(sent + 8, t->wrong ? huge : twos, t->wrong ? wrapped : backwards, MPI_CHAR, received,
                        t->wrong ? GIB : 2, MPI_CHAR, 2, t->comm);
}

static int alltoallv_receive_displacement_wraps(trial *t)
{
    const int *counts = t->wrong ? huge : twos;
    return MPI_Alltoallv(sent, counts, zeros, MPI_CHAR, received + 8, counts, t->wrong ? wrapped : backwards,
                         MPI_CHAR, t->comm);
}

static int alltoallw_send_displacement_wraps(trial *t)
{
    const int *counts = t->wrong ? INTS(GIB / 4, GIB / 4, GIB / 4, GIB / 4) : twos;
    const int *places = t->wrong ? wrapped : backwards;
    return MPI_Alltoallw(sent + 8, counts, places, ALL_OF(MPI_INT), received + 8, counts, places,
                         ALL_OF(MPI_INT), t->comm);
}

static int in_place_gatherv_overwrites_the_root(trial *t)
{
    return MPI_Gatherv(t->rank == 0 ? MPI_IN_PLACE : sent, 2, MPI_INT, received, twos,
                       INTS(0, t->wrong ? 1 : 2, 4, 6), MPI_INT, 0, t->comm);
}

const wrong_case buffer_cases[] = {
    INTRA(in_place_gatherv_overwrites_the_root),
    INTRA(alltoallv_displacements_too_close),
    INTRA(alltoallv_column_not_resized),
    INTRA(alltoallw_displacements_in_elements),
    INTRA(alltoall_extent_too_short),
    INTRA(scatter_type_names_a_byte_twice),
    INTRA(in_place_alltoallv_blocks_overlap),
    INTER(inter_alltoallv_blocks_overlap),
    INTRA(alltoall_one_buffer_for_both),
    INTRA(alltoallv_last_int_is_shared),
    INTRA(alltoallw_interleaved_blocks_meet),
    INTRA(scatter_root_receives_into_another_block),
    INTRA(scatter_root_block_lies_on_itself),
    INTRA(reduce_scatter_one_buffer_for_both),
    INTRA(reduce_scatter_block_result_inside_the_vector),
    INTER(inter_alltoall_one_buffer_for_both),
    INTRA(scatterv_displacement_wraps),
    INTRA(alltoallv_receive_displacement_wraps),
    INTRA(alltoallw_send_displacement_wraps),
    {0},
};
