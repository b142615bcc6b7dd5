/* count-mismatch and in-place-asymmetric. */
#include "wrong/wrong.h"

static const int uneven[4][4] = {{2, 3, 1, 2}, {2, 2, 2, 1}, {3, 4, 3, 2}, {1, 2, 4, 3}};
static const int transposed[4][4] = {{2, 2, 3, 1}, {3, 2, 4, 2}, {1, 2, 3, 4}, {2, 1, 2, 3}};

/* At any number of ranks. */
static int alltoall_one_rank_has_larger_blocks(trial *t)
{
    const int count = t->odd ? 5 : 3;
    return MPI_Alltoall(sent, count, MPI_INT, received, count, MPI_INT, t->comm);
}

static int alltoall_total_for_count(trial *t)
{
    return MPI_Alltoall(sent, 2, MPI_INT, received, t->wrong ? 8 : 2, MPI_INT, t->comm);
}

static int alltoall_elements_for_bytes(trial *t)
{
    return MPI_Alltoall(sent, 3, MPI_INT, received, 3, t->wrong ? MPI_BYTE : MPI_INT, t->comm);
}

static int alltoall_bytes_for_elements(trial *t)
{
    return MPI_Alltoall(sent, 3, MPI_DOUBLE, received, t->wrong ? 24 : 3, MPI_DOUBLE, t->comm);
}

static int alltoall_types_of_other_sizes(trial *t)
{
    return MPI_Alltoall(sent, 3, MPI_FLOAT, received, 3, t->odd ? MPI_DOUBLE : MPI_FLOAT, t->comm);
}

static int alltoall_packed_is_too_short(trial *t)
{
    return MPI_Alltoall(sent, t->odd ? 7 : 12, MPI_PACKED, received, 3, MPI_INT, t->comm);
}

static int alltoallv_not_transposed(trial *t)
{
    const int *expected = t->wrong ? uneven[t->rank] : transposed[t->rank];
    return MPI_Alltoallv(sent, uneven[t->rank], apart, MPI_INT, received, expected, apart, MPI_INT, t->comm);
}

static int alltoallv_expects_more(trial *t)
{
    return MPI_Alltoallv(sent, twos, apart, MPI_INT, received, INTS(2, 2, 2, t->odd ? 3 : 2), apart, MPI_INT,
                         t->comm);
}

static int alltoallv_expects_nothing(trial *t)
{
    return MPI_Alltoallv(sent, twos, apart, MPI_INT, received, INTS(t->odd ? 0 : 2, 2, 2, 2), apart, MPI_INT,
                         t->comm);
}

static int alltoallv_own_block(trial *t)
{
    return MPI_Alltoallv(sent, INTS(2, t->odd ? 3 : 2, 2, 2), apart, MPI_INT, received, twos, apart, MPI_INT,
                         t->comm);
}

/* Every rank's totals, sent and received, are right. */
static int alltoallv_errors_cancel(trial *t)
{
    const int *counts = t->odd ? INTS(2, 2, 3, 1) : t->wrong && t->rank == 0 ? INTS(2, 2, 1, 3) : twos;
    return MPI_Alltoallv(sent, counts, apart, MPI_INT, received, twos, apart, MPI_INT, t->comm);
}

static int alltoallw_sends_more(trial *t)
{
    return MPI_Alltoallw(sent, INTS(2, 2, t->odd ? 3 : 2, 2), apart, ALL_OF(MPI_INT), received, twos, apart,
                         ALL_OF(MPI_INT), t->comm);
}

static int scatter_total_for_count(trial *t)
{
    return MPI_Scatter(sent, t->wrong ? 8 : 2, MPI_INT, received, 2, MPI_INT, 2, t->comm);
}

static int scatter_own_block(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, received, t->odd ? 3 : 2, MPI_INT, 1, t->comm);
}

static int scatter_in_place_receiver_expects_less(trial *t)
{
    return MPI_Scatter(sent, 3, MPI_INT, t->rank == 0 ? MPI_IN_PLACE : received, t->odd ? 2 : 3, MPI_INT, 0,
                       t->comm);
}

static int scatterv_count_as_upper_bound(trial *t)
{
    return MPI_Scatterv(sent, INTS(2, 3, 4, 5), apart, MPI_INT, received, t->wrong ? 5 : t->rank + 2, MPI_INT,
                        3, t->comm);
}

static int reduce_scatter_counts_differ(trial *t)
{
    return MPI_Reduce_scatter(sent, received, t->odd ? INTS(2, 2, 3, 1) : twos, MPI_INT, MPI_SUM, t->comm);
}

static int reduce_scatter_block_counts_differ(trial *t)
{
    return MPI_Reduce_scatter_block(sent, received, t->odd ? 3 : 2, MPI_INT, MPI_SUM, t->comm);
}

/* The two directions may differ, and each must agree with itself. */
static int inter_alltoall_from_a_to_b(trial *t)
{
    if (t->rank == 3)
        return MPI_Alltoall(sent, 5, MPI_INT, received, 2, MPI_INT, t->comm);
    return MPI_Alltoall(sent, t->odd ? 3 : 2, MPI_INT, received, 5, MPI_INT, t->comm);
}

static int inter_alltoallv_from_b_to_a(trial *t)
{
    return MPI_Alltoallv(sent, twos, apart, MPI_INT, received, t->odd ? INTS(3) : twos, apart, MPI_INT,
                         t->comm);
}

static int inter_alltoallw_sends_more(trial *t)
{
    return MPI_Alltoallw(sent, t->odd ? INTS(3) : twos, apart, ALL_OF(MPI_INT), received, twos, apart,
                         ALL_OF(MPI_INT), t->comm);
}

static int inter_scatter_expects_more(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, received, t->wrong ? 3 : 2, MPI_INT, root_across(t), t->comm);
}

static int inter_scatterv_expects_less(trial *t)
{
    return MPI_Scatterv(sent, INTS(3), apart, MPI_INT, received, t->wrong ? 2 : 3, MPI_INT, root_across(t),
                        t->comm);
}

static int inter_reduce_scatter_counts_differ_in_a_group(trial *t)
{
    const int *counts = t->rank == 3 ? INTS(6) : t->odd ? INTS(3, 2, 1) : twos;
    return MPI_Reduce_scatter(sent, received, counts, MPI_INT, MPI_SUM, t->comm);
}

static int inter_reduce_scatter_totals_differ(trial *t)
{
    const int *counts = t->rank == 3 ? INTS(t->wrong ? 5 : 6) : twos;
    return MPI_Reduce_scatter(sent, received, counts, MPI_INT, MPI_SUM, t->comm);
}

static int inter_reduce_scatter_block_totals_differ(trial *t)
{
    return MPI_Reduce_scatter_block(sent, received, t->rank == 3 && !t->wrong ? 6 : 2, MPI_INT, MPI_SUM,
                                    t->comm);
}

static int in_place_alltoall_counts(trial *t)
{
    return MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, received, t->odd ? 3 : 2, MPI_INT, t->comm);
}

static int in_place_alltoallv_counts(trial *t)
{
    const int *counts = INTS(2, t->rank == 2 ? 3 : 2, t->rank == 1 && !t->wrong ? 3 : 2, 2);
    return MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_INT, received, counts, apart, MPI_INT, t->comm);
}

static int in_place_alltoallw_types(trial *t)
{
    const MPI_Datatype *types = TYPES(MPI_INT, t->rank == 2 ? MPI_FLOAT : MPI_INT,
                                      t->rank == 1 && !t->wrong ? MPI_FLOAT : MPI_INT, MPI_INT);
    return MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, received, twos, apart, types, t->comm);
}

const wrong_case count_cases[] = {
    INTRA(alltoall_one_rank_has_larger_blocks),
    INTRA(alltoall_total_for_count),
    INTRA(alltoall_elements_for_bytes),
    INTRA(alltoall_bytes_for_elements),
    INTRA(alltoall_types_of_other_sizes),
    INTRA(alltoall_packed_is_too_short),
    INTRA(alltoallv_not_transposed),
    INTRA(alltoallv_expects_more),
    INTRA(alltoallv_expects_nothing),
    INTRA(alltoallv_own_block),
    INTRA(alltoallv_errors_cancel),
    INTRA(alltoallw_sends_more),
    INTRA(scatter_total_for_count),
    INTRA(scatter_own_block),
    INTRA(scatter_in_place_receiver_expects_less),
    INTRA(scatterv_count_as_upper_bound),
    INTRA(reduce_scatter_counts_differ),
    INTRA(reduce_scatter_block_counts_differ),
    INTER(inter_alltoall_from_a_to_b),
    INTER(inter_alltoallv_from_b_to_a),
    INTER(inter_alltoallw_sends_more),
    INTER(inter_scatter_expects_more),
    INTER(inter_scatterv_expects_less),
    INTER(inter_reduce_scatter_counts_differ_in_a_group),
    INTER(inter_reduce_scatter_totals_differ),
    INTER(inter_reduce_scatter_block_totals_differ),
    INTRA(in_place_alltoall_counts),
    INTRA(in_place_alltoallv_counts),
    INTRA(in_place_alltoallw_types),
    {0},
};
