/* invalid-argument: mostly one rank's mistake, which must not hang the others. */
#include "wrong/wrong.h"

static int alltoall_negative_count(trial *t)
{
    return MPI_Alltoall(sent, t->odd ? -2 : 2, MPI_INT, received, 2, MPI_INT, t->comm);
}

static int alltoallv_negative_count(trial *t)
{
    return MPI_Alltoallv(sent, twos, apart, MPI_INT, received, INTS(2, 2, t->odd ? -2 : 2, 2), apart, MPI_INT,
                         t->comm);
}

static int reduce_scatter_negative_count(trial *t)
{
    return MPI_Reduce_scatter(sent, received, INTS(2, 2, 2, t->wrong ? -1 : 0), MPI_INT, MPI_SUM, t->comm);
}

static int inter_alltoallv_negative_count(trial *t)
{
    return MPI_Alltoallv(sent, INTS(2, 2, t->wrong ? -2 : 2), apart, MPI_INT, received, twos, apart, MPI_INT,
                         t->comm);
}

static int scatter_root_out_of_range(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, received, 2, MPI_INT, t->odd ? 4 : 3, t->comm);
}

static int scatter_mpi_root_on_an_intracommunicator(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, received, 2, MPI_INT, t->odd ? MPI_ROOT : 1, t->comm);
}

static int inter_scatter_root_out_of_range(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, received, 2, MPI_INT, t->wrong && t->rank == 3 ? 3 : root_across(t),
                       t->comm);
}

static int alltoallw_null_type(trial *t)
{
    return MPI_Alltoallw(sent, twos, apart, ALL_OF(MPI_INT), received, twos, apart,
                         TYPES(MPI_INT, MPI_INT, t->odd ? MPI_DATATYPE_NULL : MPI_INT, MPI_INT), t->comm);
}

/* The twin's type is a duplicate of a committed one. */
static int scatter_type_not_committed(trial *t)
{
    MPI_Datatype type;
    if (t->odd)
        MPI_Type_contiguous(2, MPI_INT, &type);
    else
        MPI_Type_dup(vector_of(2, 1, 1, MPI_INT), &type);
    const int result = MPI_Scatter(sent, 2, MPI_INT, received, 1, type, 0, t->comm);
    MPI_Type_free(&type);
    return result;
}

static int alltoall_null_buffer(trial *t)
{
    return MPI_Alltoall(sent, t->wrong ? 2 : 0, MPI_INT, t->rank == 1 ? NULL : received, t->wrong ? 2 : 0,
                        MPI_INT, t->comm);
}

static int scatter_data_is_on_another_rank(trial *t)
{
    return MPI_Scatter(t->rank == 0 ? sent : NULL, 2, MPI_INT, received, 2, MPI_INT, t->wrong ? 2 : 0,
                       t->comm);
}

static int scatterv_null_counts(trial *t)
{
    return MPI_Scatterv(sent, t->rank == 0 ? twos : NULL, apart, MPI_INT, received, 2, MPI_INT,
                        t->wrong ? 2 : 0, t->comm);
}

static int alltoallv_null_displacements(trial *t)
{
    return MPI_Alltoallv(sent, twos, t->odd ? NULL : apart, MPI_INT, received, twos, apart, MPI_INT, t->comm);
}

static int alltoallw_null_types(trial *t)
{
    return MPI_Alltoallw(sent, twos, apart, t->odd ? NULL : ALL_OF(MPI_INT), received, twos, apart,
                         ALL_OF(MPI_INT), t->comm);
}

static int reduce_scatter_null_operation(trial *t)
{
    return MPI_Reduce_scatter(sent, received, twos, MPI_INT, t->odd ? MPI_OP_NULL : MPI_SUM, t->comm);
}

/* The libraries accept the twin, though the standard does not list it. */
static int reduce_scatter_block_bitwise_floats(trial *t)
{
    return MPI_Reduce_scatter_block(sent, received, 2, t->wrong ? MPI_FLOAT : MPI_CHAR,
                                    t->wrong ? MPI_BAND : MPI_SUM, t->comm);
}

static int reduce_scatter_maxloc_without_a_location(trial *t)
{
    return MPI_Reduce_scatter(sent, received, twos, t->wrong ? MPI_INT : MPI_2INT, MPI_MAXLOC, t->comm);
}

const wrong_case argument_cases[] = {
    INTRA(alltoall_negative_count),
    INTRA(alltoallv_negative_count),
    INTRA(reduce_scatter_negative_count),
    INTER(inter_alltoallv_negative_count),
    INTRA(scatter_root_out_of_range),
    INTRA(scatter_mpi_root_on_an_intracommunicator),
    INTER(inter_scatter_root_out_of_range),
    INTRA(alltoallw_null_type),
    INTRA(scatter_type_not_committed),
    INTRA(alltoall_null_buffer),
    INTRA(scatter_data_is_on_another_rank),
    INTRA(scatterv_null_counts),
    INTRA(alltoallv_null_displacements),
    INTRA(alltoallw_null_types),
    INTRA(reduce_scatter_null_operation),
    INTRA(reduce_scatter_block_bitwise_floats),
    INTRA(reduce_scatter_maxloc_without_a_location),
    {0},
};
