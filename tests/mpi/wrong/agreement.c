/* root-mismatch, op-mismatch, in-place-mismatch and in-place-invalid. */
#include "wrong/wrong.h"

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] += ((const int *)in)[i];
}

static int scatter_one_names_another_root(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, received, 2, MPI_INT, t->odd ? 3 : 2, t->comm);
}

/* The null pointers on the would-be roots are an effect, and the root is the cause. */
static int scatterv_each_names_itself(trial *t)
{
    const bool has_data = t->rank == 0;
    return MPI_Scatterv(has_data ? sent : NULL, has_data ? twos : NULL, apart, MPI_INT, received, 2, MPI_INT,
                        t->wrong ? t->rank : 0, t->comm);
}

static int scatter_of_nothing_from_two_roots(trial *t)
{
    return MPI_Scatter(sent, 0, MPI_INT, received, 0, MPI_INT, t->odd ? 1 : 0, t->comm);
}

static int inter_scatter_two_roots(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, received, 2, MPI_INT, t->odd ? MPI_ROOT : root_across(t), t->comm);
}

static int inter_scatter_no_root(trial *t)
{
    const int root = t->wrong && t->rank == 0 ? MPI_PROC_NULL : root_across(t);
    return MPI_Scatter(sent, 2, MPI_INT, received, 2, MPI_INT, root, t->comm);
}

static int inter_scatter_all_stand_by(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, received, 2, MPI_INT, t->wrong ? MPI_PROC_NULL : root_across(t),
                       t->comm);
}

/* As on an intracommunicator. */
static int inter_scatter_root_passes_its_rank(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, received, 2, MPI_INT, t->wrong ? 0 : root_across(t), t->comm);
}

static int inter_scatterv_other_group_names_a_bystander(trial *t)
{
    const int root = t->wrong && t->rank == 3 ? 2 : root_across(t);
    return MPI_Scatterv(sent, twos, apart, MPI_INT, received, 2, MPI_INT, root, t->comm);
}

static int reduce_scatter_sum_against_max(trial *t)
{
    return MPI_Reduce_scatter(sent, received, twos, MPI_INT, t->odd ? MPI_MAX : MPI_SUM, t->comm);
}

static int reduce_scatter_block_sum_against_own_operation(trial *t)
{
    MPI_Op own;
    MPI_Op_create(add, true, &own);
    const int result = MPI_Reduce_scatter_block(sent, received, 2, MPI_INT, t->odd ? MPI_SUM : own, t->comm);
    MPI_Op_free(&own);
    return result;
}

static int inter_reduce_scatter_groups_differ_in_operation(trial *t)
{
    const bool in_b = t->rank == 3;
    return MPI_Reduce_scatter(sent, received, in_b ? INTS(6) : twos, MPI_INT,
                              in_b && t->wrong ? MPI_MIN : MPI_SUM, t->comm);
}

static int alltoall_one_rank_in_place(trial *t)
{
    return MPI_Alltoall(t->odd ? MPI_IN_PLACE : sent, 2, MPI_INT, received, 2, MPI_INT, t->comm);
}

static int alltoallv_only_rank_0_in_place(trial *t)
{
    const void *from = t->rank == 0 || !t->wrong ? MPI_IN_PLACE : sent;
    return MPI_Alltoallv(from, twos, apart, MPI_INT, received, twos, apart, MPI_INT, t->comm);
}

static int alltoallw_one_rank_not_in_place(trial *t)
{
    return MPI_Alltoallw(t->odd ? sent : MPI_IN_PLACE, twos, apart, ALL_OF(MPI_INT), received, twos, apart,
                         ALL_OF(MPI_INT), t->comm);
}

/* The twin is MPI_Reduce_scatter, where this is legal. */
static int reduce_scatter_block_one_rank_in_place(trial *t)
{
    const void *from = t->rank == 1 ? MPI_IN_PLACE : sent;
    int *to = t->rank == 1 ? sent : received, result;
    if (t->wrong)
        result = MPI_Reduce_scatter_block(from, to, 1, MPI_INT, MPI_SUM, t->comm);
    else
        result = MPI_Reduce_scatter(from, to, ones, MPI_INT, MPI_SUM, t->comm);
    EXPECT(result != MPI_SUCCESS || to[0] == 6000 + 4 * t->rank);
    return result;
}

static int alltoall_in_place_as_recvbuf(trial *t)
{
    return MPI_Alltoall(t->wrong ? sent : MPI_IN_PLACE, 2, MPI_INT, t->wrong ? MPI_IN_PLACE : sent, 2,
                        MPI_INT, t->comm);
}

static int reduce_scatter_in_place_as_recvbuf(trial *t)
{
    return MPI_Reduce_scatter(sent, t->odd ? MPI_IN_PLACE : received, twos, MPI_INT, MPI_SUM, t->comm);
}

/* The ranks but the root may pass anything there. */
static int scatter_in_place_as_sendbuf(trial *t)
{
    const void *from = t->wrong || t->rank != 2 ? MPI_IN_PLACE : sent;
    return MPI_Scatter(from, 2, MPI_INT, received, 2, MPI_INT, 2, t->comm);
}

static int scatterv_in_place_off_the_root(trial *t)
{
    void *to = t->wrong || t->rank == 0 ? MPI_IN_PLACE : received;
    return MPI_Scatterv(sent, twos, apart, MPI_INT, to, 2, MPI_INT, 0, t->comm);
}

static int inter_alltoall_in_place(trial *t)
{
    return MPI_Alltoall(t->wrong ? MPI_IN_PLACE : sent, 2, MPI_INT, received, 2, MPI_INT, t->comm);
}

static int inter_scatter_in_place(trial *t)
{
    return MPI_Scatter(sent, 2, MPI_INT, t->wrong && t->rank == 3 ? MPI_IN_PLACE : received, 2, MPI_INT,
                       root_across(t), t->comm);
}

static int inter_reduce_scatter_block_in_place(trial *t)
{
    return MPI_Reduce_scatter_block(t->odd ? MPI_IN_PLACE : sent, received, t->rank == 3 ? 6 : 2, MPI_INT,
                                    MPI_SUM, t->comm);
}

const wrong_case agreement_cases[] = {
    INTRA(scatter_one_names_another_root),
    INTRA(scatterv_each_names_itself),
    INTRA(scatter_of_nothing_from_two_roots),
    INTER(inter_scatter_two_roots),
    INTER(inter_scatter_no_root),
    INTER(inter_scatter_all_stand_by),
    INTER(inter_scatter_root_passes_its_rank),
    INTER(inter_scatterv_other_group_names_a_bystander),
    INTRA(reduce_scatter_sum_against_max),
    INTRA(reduce_scatter_block_sum_against_own_operation),
    INTER(inter_reduce_scatter_groups_differ_in_operation),
    INTRA(alltoall_one_rank_in_place),
    INTRA(alltoallv_only_rank_0_in_place),
    INTRA(alltoallw_one_rank_not_in_place),
    INTRA(reduce_scatter_block_one_rank_in_place),
    INTRA(alltoall_in_place_as_recvbuf),
    INTRA(reduce_scatter_in_place_as_recvbuf),
    INTRA(scatter_in_place_as_sendbuf),
    INTRA(scatterv_in_place_off_the_root),
    INTER(inter_alltoall_in_place),
    INTER(inter_scatter_in_place),
    INTER(inter_reduce_scatter_block_in_place),
    {0},
};
