/* The blocking calls that collshim checks and leaves to the library. */
#include "wrong/wrong.h"

static int bcast_count_as_upper_bound(trial *t)
{
    return MPI_Bcast(received, t->odd ? 5 : 2, MPI_INT, 0, t->comm);
}

static int bcast_float_for_int(trial *t)
{
    return MPI_Bcast(received, 2, t->odd ? MPI_FLOAT : MPI_INT, 0, t->comm);
}

static int bcast_bytes_for_ints(trial *t)
{
    return MPI_Bcast(sent, t->odd ? 8 : 2, t->odd ? MPI_BYTE : MPI_INT, 0, t->comm);
}

static int bcast_other_root(trial *t)
{
    return MPI_Bcast(received, 2, MPI_INT, t->odd ? 1 : 0, t->comm);
}

static int bcast_in_place(trial *t)
{
    return MPI_Bcast(t->odd ? MPI_IN_PLACE : received, 2, MPI_INT, 0, t->comm);
}

static int bcast_into_overlapping_type(trial *t)
{
    return MPI_Bcast(received, 1, vector_of(2, 2, t->odd ? 1 : 2, MPI_INT), 0, t->comm);
}

static int inter_bcast_other_count(trial *t)
{
    return MPI_Bcast(received, t->wrong && t->rank == 3 ? 3 : 2, MPI_INT, root_across(t), t->comm);
}

static int inter_bcast_two_roots(trial *t)
{
    return MPI_Bcast(received, 2, MPI_INT, t->odd ? MPI_ROOT : root_across(t), t->comm);
}

static int gather_total_for_count(trial *t)
{
    return MPI_Gather(sent, 2, MPI_INT, received, t->wrong ? 8 : 2, MPI_INT, 0, t->comm);
}

static int gather_float_for_int(trial *t)
{
    return MPI_Gather(sent, 2, t->odd ? MPI_FLOAT : MPI_INT, received, 2, MPI_INT, 0, t->comm);
}

static int gather_other_root(trial *t)
{
    return MPI_Gather(sent, 2, MPI_INT, received, 2, MPI_INT, t->odd ? 2 : 0, t->comm);
}

static int gather_in_place_everywhere(trial *t)
{
    const void *from = t->wrong || t->rank == 0 ? MPI_IN_PLACE : sent;
    return MPI_Gather(from, 2, MPI_INT, received, 2, MPI_INT, 0, t->comm);
}

static int gather_in_place_as_recvbuf(trial *t)
{
    return MPI_Gather(sent, 2, MPI_INT, t->wrong ? MPI_IN_PLACE : received, 2, MPI_INT, 0, t->comm);
}

static int gather_own_block_lies_on_itself(trial *t)
{
    const void *from = t->wrong && t->rank == 0 ? received : sent;
    return MPI_Gather(from, 2, MPI_INT, received, 2, MPI_INT, 0, t->comm);
}

static int gatherv_one_sends_less(trial *t)
{
    return MPI_Gatherv(sent, t->odd ? 1 : 2, MPI_INT, received, twos, apart, MPI_INT, 0, t->comm);
}

static int gatherv_blocks_overlap(trial *t)
{
    const int *places = t->wrong ? INTS(0, 1, 2, 3) : apart;
    return MPI_Gatherv(sent, 2, MPI_INT, received, twos, places, MPI_INT, 0, t->comm);
}

static int inter_gatherv_other_type(trial *t)
{
    MPI_Datatype type = t->wrong ? MPI_FLOAT : MPI_INT;
    return MPI_Gatherv(sent, 2, type, received, twos, apart, MPI_INT, root_across(t), t->comm);
}

static int allgather_one_sends_more(trial *t)
{
    return MPI_Allgather(sent, t->odd ? 3 : 2, MPI_INT, received, 2, MPI_INT, t->comm);
}

static int allgather_one_rank_in_place(trial *t)
{
    return MPI_Allgather(t->odd ? MPI_IN_PLACE : sent, 2, MPI_INT, received, 2, MPI_INT, t->comm);
}

static int allgather_sends_from_recvbuf(trial *t)
{
    return MPI_Allgather(t->odd ? received + 5 : sent, 2, MPI_INT, received, 2, MPI_INT, t->comm);
}

static int allgatherv_in_place_other_counts(trial *t)
{
    const int *counts = t->odd ? INTS(2, 2, 3, 2) : twos;
    return MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT, received, counts, apart, MPI_INT, t->comm);
}

static int allgatherv_blocks_overlap(trial *t)
{
    const int *places = t->odd ? INTS(0, 2, 3, 6) : apart;
    return MPI_Allgatherv(sent, 2, MPI_INT, received, twos, places, MPI_INT, t->comm);
}

static int inter_allgather_other_count(trial *t)
{
    return MPI_Allgather(sent, 2, MPI_INT, received, t->odd ? 5 : 2, MPI_INT, t->comm);
}

static int inter_allgatherv_in_place(trial *t)
{
    return MPI_Allgatherv(t->odd ? MPI_IN_PLACE : sent, 2, MPI_INT, received, twos, apart, MPI_INT, t->comm);
}

static int reduce_other_count(trial *t)
{
    return MPI_Reduce(sent, received, t->odd ? 3 : 2, MPI_INT, MPI_SUM, 0, t->comm);
}

static int reduce_other_root(trial *t)
{
    return MPI_Reduce(sent, received, 2, MPI_INT, MPI_SUM, t->odd ? 1 : 0, t->comm);
}

static int reduce_other_op(trial *t)
{
    return MPI_Reduce(sent, received, 2, MPI_INT, t->odd ? MPI_MAX : MPI_SUM, 0, t->comm);
}

static int reduce_in_place_everywhere(trial *t)
{
    const void *from = t->wrong || t->rank == 0 ? MPI_IN_PLACE : sent;
    return MPI_Reduce(from, received, 2, MPI_INT, MPI_SUM, 0, t->comm);
}

static int reduce_onto_sendbuf(trial *t)
{
    return MPI_Reduce(sent, t->wrong ? sent : received, 2, MPI_INT, MPI_SUM, 0, t->comm);
}

static int inter_reduce_other_op(trial *t)
{
    MPI_Op op = t->wrong && t->rank == 3 ? MPI_MAX : MPI_SUM;
    return MPI_Reduce(sent, received, 2, MPI_INT, op, root_across(t), t->comm);
}

static int inter_reduce_in_place_as_recvbuf(trial *t)
{
    void *to = t->wrong && t->rank == 0 ? MPI_IN_PLACE : received;
    return MPI_Reduce(sent, to, 2, MPI_INT, MPI_SUM, root_across(t), t->comm);
}

static int allreduce_float_for_int(trial *t)
{
    return MPI_Allreduce(sent, received, 2, t->odd ? MPI_FLOAT : MPI_INT, MPI_MAX, t->comm);
}

static int allreduce_other_op(trial *t)
{
    return MPI_Allreduce(sent, received, 2, MPI_INT, t->odd ? MPI_MIN : MPI_MAX, t->comm);
}

static int allreduce_op_refuses_type(trial *t)
{
    return MPI_Allreduce(sent, received, 2, t->wrong ? MPI_FLOAT : MPI_INT, MPI_BAND, t->comm);
}

static int allreduce_one_rank_in_place(trial *t)
{
    return MPI_Allreduce(t->odd ? MPI_IN_PLACE : sent, received, 2, MPI_INT, MPI_SUM, t->comm);
}

static int allreduce_buffers_overlap(trial *t)
{
    return MPI_Allreduce(sent, sent + (t->odd ? 1 : 2), 2, MPI_INT, MPI_SUM, t->comm);
}

static int inter_allreduce_other_count(trial *t)
{
    return MPI_Allreduce(sent, received, t->wrong && t->rank == 3 ? 3 : 2, MPI_INT, MPI_SUM, t->comm);
}

static void keep_right(void *from, void *to, int *count, MPI_Datatype *type) /* NOLINT: MPI_User_function */
{
    (void)from, (void)to, (void)count, (void)type;
}

static MPI_Op own_op(void)
{
    static MPI_Op op = MPI_OP_NULL;
    if (op == MPI_OP_NULL)
        MPI_Op_create(keep_right, false, &op);
    return op;
}

/* In the twin the other group has the pairs. */
static int inter_allreduce_counts_differ_in_a_group(trial *t)
{
    const bool pairs = t->wrong ? t->odd : t->rank == 3;
    MPI_Datatype type = pairs ? vector_of(2, 1, 1, MPI_INT) : MPI_INT;
    return MPI_Allreduce(sent, received, pairs ? 2 : 4, type, own_op(), t->comm);
}

static int inter_reduce_counts_differ_in_a_group(trial *t)
{
    const bool pairs = t->wrong ? t->odd : t->rank == 3;
    MPI_Datatype type = pairs ? vector_of(2, 1, 1, MPI_INT) : MPI_INT;
    return MPI_Reduce(sent, received, pairs ? 2 : 4, type, own_op(), t->rank == 3 ? MPI_ROOT : 0, t->comm);
}

static int inter_allreduce_other_signature(trial *t)
{
    MPI_Datatype type = t->rank == 3 ? vector_of(2, 1, 1, t->wrong ? MPI_FLOAT : MPI_INT) : MPI_INT;
    return MPI_Allreduce(sent, received, t->rank == 3 ? 2 : 4, type, own_op(), t->comm);
}

static int inter_reduce_root_expects_less(trial *t)
{
    return MPI_Reduce(sent, received, t->wrong && t->rank == 0 ? 1 : 2, MPI_INT, MPI_SUM, root_across(t),
                      t->comm);
}

static int scan_other_count(trial *t)
{
    return MPI_Scan(sent, received, t->odd ? 3 : 2, MPI_INT, MPI_SUM, t->comm);
}

static int inter_scan(trial *t)
{
    return MPI_Scan(sent, received, 2, MPI_INT, MPI_SUM, t->wrong ? t->comm : MPI_COMM_WORLD);
}

static int exscan_first_rank_has_other_count(trial *t)
{
    return MPI_Exscan(sent, received, t->wrong && t->rank == 0 ? 3 : 2, MPI_INT, MPI_SUM, t->comm);
}

static int exscan_null_recvbuf(trial *t)
{
#ifdef MPICH_VERSION
    const bool is_ignored = false; /* MPICH refuses a null buffer on rank 0 too */
#else
    const bool is_ignored = t->rank == 0;
#endif
    return MPI_Exscan(sent, t->odd || is_ignored ? NULL : received, 2, MPI_INT, MPI_SUM, t->comm);
}

static int scan_against_exscan(trial *t)
{
    if (t->odd)
        return MPI_Exscan(sent, received, 2, MPI_INT, MPI_SUM, t->comm);
    return MPI_Scan(sent, received, 2, MPI_INT, MPI_SUM, t->comm);
}

static int reduce_against_allreduce(trial *t)
{
    if (t->odd)
        return MPI_Allreduce(sent, received, 2, MPI_INT, MPI_SUM, t->comm);
    return MPI_Reduce(sent, received, 2, MPI_INT, MPI_SUM, 0, t->comm);
}

static int barrier_against_bcast(trial *t)
{
    if (t->odd)
        return MPI_Bcast(received, 0, MPI_INT, 0, t->comm);
    return MPI_Barrier(t->comm);
}

static int inter_barrier_against_gather(trial *t)
{
    if (t->wrong && t->rank == 3)
        return MPI_Gather(sent, 2, MPI_INT, received, 2, MPI_INT, 0, t->comm);
    return MPI_Barrier(t->comm);
}

const wrong_case checked_cases[] = {
    INTRA(bcast_count_as_upper_bound),
    INTRA(bcast_float_for_int),
    INTRA(bcast_bytes_for_ints),
    INTRA(bcast_other_root),
    INTRA(bcast_in_place),
    INTRA(bcast_into_overlapping_type),
    INTER(inter_bcast_other_count),
    INTER(inter_bcast_two_roots),
    INTRA(gather_total_for_count),
    INTRA(gather_float_for_int),
    INTRA(gather_other_root),
    INTRA(gather_in_place_everywhere),
    INTRA(gather_in_place_as_recvbuf),
    INTRA(gather_own_block_lies_on_itself),
    INTRA(gatherv_one_sends_less),
    INTRA(gatherv_blocks_overlap),
    INTER(inter_gatherv_other_type),
    INTRA(allgather_one_sends_more),
    INTRA(allgather_one_rank_in_place),
    INTRA(allgather_sends_from_recvbuf),
    INTRA(allgatherv_in_place_other_counts),
    INTRA(allgatherv_blocks_overlap),
    INTER(inter_allgather_other_count),
    INTER(inter_allgatherv_in_place),
    INTRA(reduce_other_count),
    INTRA(reduce_other_root),
    INTRA(reduce_other_op),
    INTRA(reduce_in_place_everywhere),
    INTRA(reduce_onto_sendbuf),
    INTER(inter_reduce_other_op),
    INTER(inter_reduce_in_place_as_recvbuf),
    INTRA(allreduce_float_for_int),
    INTRA(allreduce_other_op),
    INTRA(allreduce_op_refuses_type),
    INTRA(allreduce_one_rank_in_place),
    INTRA(allreduce_buffers_overlap),
    INTER(inter_allreduce_other_count),
    INTER(inter_allreduce_counts_differ_in_a_group),
    INTER(inter_reduce_counts_differ_in_a_group),
    INTER(inter_allreduce_other_signature),
    INTER(inter_reduce_root_expects_less),
    INTRA(scan_other_count),
    INTER(inter_scan),
    INTRA(exscan_first_rank_has_other_count),
    INTRA(exscan_null_recvbuf),
    INTRA(scan_against_exscan),
    INTRA(reduce_against_allreduce),
    INTRA(barrier_against_bcast),
    INTER(inter_barrier_against_gather),
    {0},
};
