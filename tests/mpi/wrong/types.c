/* type-mismatch and type-alias. */
#include "wrong/wrong.h"

static int alltoall_int_against_float(trial *t)
{
    return MPI_Alltoall(sent, 2, MPI_INT, received, 2, t->odd ? MPI_FLOAT : MPI_INT, t->comm);
}

static int alltoall_fields_swapped(trial *t)
{
    MPI_Datatype record = record_of(MPI_INT, MPI_DOUBLE);
    MPI_Datatype expected = t->odd ? record_of(MPI_DOUBLE, MPI_INT) : record;
    return MPI_Alltoall(sent, 2, record, received, 2, expected, t->comm);
}

static int alltoallv_two_ints_against_a_double(trial *t)
{
    return MPI_Alltoallv(sent, twos, apart, MPI_INT, received, t->odd ? ones : twos, apart,
                         t->odd ? MPI_DOUBLE : MPI_INT, t->comm);
}

static int alltoallw_one_pair(trial *t)
{
    return MPI_Alltoallw(sent, twos, apart, TYPES(MPI_INT, MPI_INT, MPI_INT, t->odd ? MPI_FLOAT : MPI_INT),
                         received, twos, apart, ALL_OF(MPI_INT), t->comm);
}

static int alltoallw_own_type(trial *t)
{
    return MPI_Alltoallw(sent, twos, apart, TYPES(MPI_INT, t->odd ? MPI_FLOAT : MPI_INT, MPI_INT, MPI_INT),
                         received, twos, apart, ALL_OF(MPI_INT), t->comm);
}

static int scatter_parts_at_the_eighth_element(trial *t)
{
    MPI_Datatype tail;
    MPI_Type_create_struct(2, INTS(7, 1), (const MPI_Aint[]){0, 28},
                           TYPES(MPI_INT, t->odd ? MPI_FLOAT : MPI_INT), &tail);
    return MPI_Scatter(sent, 1, resized(vector_of(4, 2, 8, MPI_INT), 8), received, 1, keep(tail), 0, t->comm);
}

static int scatterv_subarray_against_indexed(trial *t)
{
    MPI_Datatype tile, picks;
    MPI_Type_create_subarray(2, INTS(2, 3), INTS(2, 2), INTS(0, 1), MPI_ORDER_C, MPI_INT, &tile);
    MPI_Type_set_name(tile, "tile");
    MPI_Type_indexed(2, INTS(1, 3), INTS(0, 2), t->odd ? MPI_FLOAT : MPI_INT, &picks);
    return MPI_Scatterv(sent, ones, apart, keep(tile), received, 1, keep(picks), 0, t->comm);
}

static int reduce_scatter_int_against_float(trial *t)
{
    return MPI_Reduce_scatter(sent, received, twos, t->odd ? MPI_FLOAT : MPI_INT, MPI_MAX, t->comm);
}

static int reduce_scatter_block_int_against_float(trial *t)
{
    return MPI_Reduce_scatter_block(sent, received, 2, t->odd ? MPI_FLOAT : MPI_INT, MPI_MAX, t->comm);
}

static int inter_alltoall_int_against_float(trial *t)
{
    return MPI_Alltoall(sent, 2, t->odd ? MPI_FLOAT : MPI_INT, received, 2, MPI_INT, t->comm);
}

static int inter_scatter_int_against_float(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, received, 2, t->wrong ? MPI_FLOAT : MPI_INT, root_across(t),
                       t->comm);
}

static int inter_reduce_scatter_groups_differ_in_type(trial *t)
{
    const bool in_b = t->rank == 3;
    return MPI_Reduce_scatter(sent, received, in_b ? INTS(6) : twos, in_b && t->wrong ? MPI_FLOAT : MPI_INT,
                              MPI_MAX, t->comm);
}

/* MPI_PACKED excuses only the pairs that it is in. */
static int packed_beside_a_wrong_type(trial *t)
{
    const bool packs = t->rank == 0;
    return MPI_Alltoall(sent, packs ? 8 : 2,
                        packs    ? MPI_PACKED
                        : t->odd ? MPI_FLOAT
                                 : MPI_INT,
                        received, 2, MPI_INT, t->comm);
}

static int alias_beside_a_wrong_type(trial *t)
{
    MPI_Datatype type = t->odd ? MPI_FLOAT : t->wrong && t->rank == 0 ? MPI_UNSIGNED : MPI_INT;
    return MPI_Alltoall(sent, 2, type, received, 2, MPI_INT, t->comm);
}

static int alias_int_and_unsigned(trial *t)
{
    const int result = MPI_Alltoall(sent, 1, MPI_INT, received, 1, t->odd ? MPI_UNSIGNED : MPI_INT, t->comm);
    EXPECT(result != MPI_SUCCESS || received[3] == 3000 + t->rank);
    return result;
}

static int alias_long_and_int64(trial *t)
{
    const int result =
        MPI_Scatter(sent, 1, MPI_LONG, received, 1, t->wrong ? MPI_INT64_T : MPI_LONG, 2, t->comm);
    EXPECT(result != MPI_SUCCESS || received[0] == 2000 + 2 * t->rank);
    return result;
}

static int alias_bytes_and_ints(trial *t)
{
    const int result =
        MPI_Alltoall(sent, t->odd ? 4 : 1, t->odd ? MPI_BYTE : MPI_INT, received, 1, MPI_INT, t->comm);
    EXPECT(result != MPI_SUCCESS || received[1] == 1000 + t->rank);
    return result;
}

static int alias_in_a_reduction(trial *t)
{
    const int result =
        MPI_Reduce_scatter_block(sent, received, 1, t->odd ? MPI_INT32_T : MPI_INT, MPI_SUM, t->comm);
    EXPECT(result != MPI_SUCCESS || received[0] == 6000 + 4 * t->rank);
    return result;
}

const wrong_case type_cases[] = {
    INTRA(alltoall_int_against_float),
    INTRA(alltoall_fields_swapped),
    INTRA(alltoallv_two_ints_against_a_double),
    INTRA(alltoallw_one_pair),
    INTRA(alltoallw_own_type),
    INTRA(scatter_parts_at_the_eighth_element),
    INTRA(scatterv_subarray_against_indexed),
    INTRA(reduce_scatter_int_against_float),
    INTRA(reduce_scatter_block_int_against_float),
    INTER(inter_alltoall_int_against_float),
    INTER(inter_scatter_int_against_float),
    INTER(inter_reduce_scatter_groups_differ_in_type),
    INTRA(packed_beside_a_wrong_type),
    INTRA(alias_beside_a_wrong_type),
    INTRA(alias_int_and_unsigned),
    INTRA(alias_long_and_int64),
    INTRA(alias_bytes_and_ints),
    INTRA(alias_in_a_reduction),
    {0},
};
