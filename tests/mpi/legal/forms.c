#include "legal/forms.h"

#include "support/persistent.h"

static void *const wild = (void *)24; /* NOLINT(performance-no-int-to-ptr) */

static int value(int rank, int index)
{
    return 1000 * (rank + 1) + index;
}

static bool gathers(const any_call *call)
{
    return call->kind >= GATHER && call->kind <= ALLGATHERV;
}

static bool scatters(const any_call *call)
{
    return call->kind == SCATTER || call->kind == SCATTERV;
}

static bool is_for_root(const any_call *call)
{
    return call->kind == GATHER || call->kind == GATHERV || call->kind == REDUCE;
}

/* Between groups of other sizes the Reduce_scatters need other counts, and the scans do not exist. */
static bool is_left_out(const any_call *call)
{
    return call->inter && (call->kind == SCAN || call->kind == EXSCAN || call->kind == REDUCE_SCATTER ||
                           call->kind == REDUCE_SCATTER_BLOCK);
}

static bool holds_world_rank_0(MPI_Comm comm)
{
    MPI_Group world, group;
    int rank;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Comm_group(comm, &group);
    MPI_Group_translate_ranks(world, 1, (int[]){0}, group, &rank);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    return rank != MPI_UNDEFINED;
}

static void prepare(any_call *call)
{
    int inter;
    MPI_Comm_test_inter(call->comm, &inter);
    call->inter = inter;
    call->rank = rank_in(call->comm);
    (inter ? MPI_Comm_remote_size : MPI_Comm_size)(call->comm, &call->peers);
    call->root = call->peers - 1;
    if (inter && holds_world_rank_0(call->comm))
        call->root = call->rank == size_of(call->comm) - 1 ? MPI_ROOT : MPI_PROC_NULL;
    call->is_root = call->root == (inter ? MPI_ROOT : call->rank);
    call->stands_by = call->root == MPI_PROC_NULL;
    call->in_place &= !inter && call->kind >= GATHER && (call->is_root || !is_for_root(call));
    for (int peer = 0; peer < call->peers; peer++) {
        call->counts[peer] = call->count;
        call->places[peer] = peer * call->count;
        call->byte_places[peer] = call->places[peer] * (int)sizeof(int);
        call->types[peer] = call->type;
    }
    call_refill(call);
}

void call_refill(any_call *call)
{
    for (int i = 0; i < RANKS * MOST_INTS; i++) {
        call->send[i] = value(call->rank, i);
        call->receive[i] = -1;
    }
    if (call->in_place || (call->kind == BCAST && call->is_root))
        for (int i = 0; i < call->count; i++)
            call->receive[(gathers(call) ? call->rank * call->count : 0) + i] = call->send[i];
}

#define MAKE(name, nonblocking, ...)                                \
    (how == BLOCKING      ? MPI_##name(__VA_ARGS__)                 \
     : how == NONBLOCKING ? MPI_##nonblocking(__VA_ARGS__, request) \
                          : PERSISTENT(name)(__VA_ARGS__, MPI_INFO_NULL, request))

static int make_one_of_seven(any_call *call, form how, MPI_Request *request)
{
    const int count = call->count, *counts = call->counts, *places = call->places, root = call->root;
    int *from = call->send, *to = call->receive;
    MPI_Datatype type = call->type;
    MPI_Comm comm = call->comm;
    switch (call->kind) {
    case ALLTOALL:
        return MAKE(Alltoall, Ialltoall, from, count, type, to, count, type, comm);
    case ALLTOALLV:
        return MAKE(Alltoallv, Ialltoallv, from, counts, places, type, to, counts, places, type, comm);
    case ALLTOALLW:
        return MAKE(Alltoallw, Ialltoallw, from, counts, call->byte_places, call->types, to, counts,
                    call->byte_places, call->types, comm);
    case SCATTER:
        return MAKE(Scatter, Iscatter, call->is_root ? from : wild, count, type, to, count, type, root, comm);
    case SCATTERV:
        return MAKE(Scatterv, Iscatterv, from, call->is_root ? counts : wild, places, type, to, count, type,
                    root, comm);
    case REDUCE_SCATTER:
        return MAKE(Reduce_scatter, Ireduce_scatter, from, to, counts, MPI_INT, MPI_SUM, comm);
    default:
        return MAKE(Reduce_scatter_block, Ireduce_scatter_block, from, to, count, MPI_INT, MPI_SUM, comm);
    }
}

static int make_another(any_call *call, form how, MPI_Request *request)
{
    const bool sends = !call->in_place && !(is_for_root(call) && call->root < 0);
    const bool receives = is_for_root(call) ? call->is_root : !(call->kind == BCAST && call->stands_by);
    const bool is_first_of_exscan = call->kind == EXSCAN && call->rank == 0 && !call->in_place;
    const void *from = sends ? call->send : call->in_place ? MPI_IN_PLACE : wild;
    void *to = receives && !is_first_of_exscan ? call->receive : wild;
    const int count = call->count, sent = sends ? count : -7, expected = receives ? count : -7,
              root = call->root;
    const int *counts = receives ? call->counts : wild, *places = receives ? call->places : wild;
    MPI_Datatype sent_type = sends ? call->type : MPI_DATATYPE_NULL,
                 type = receives ? call->type : MPI_DATATYPE_NULL;
    MPI_Comm comm = call->comm;
    switch (call->kind) {
    case BCAST:
        return MAKE(Bcast, Ibcast, to, count, call->type, root, comm);
    case GATHER:
        return MAKE(Gather, Igather, from, sent, sent_type, to, expected, type, root, comm);
    case GATHERV:
        return MAKE(Gatherv, Igatherv, from, sent, sent_type, to, counts, places, type, root, comm);
    case ALLGATHER:
        return MAKE(Allgather, Iallgather, from, sent, sent_type, to, count, type, comm);
    case ALLGATHERV:
        return MAKE(Allgatherv, Iallgatherv, from, sent, sent_type, to, counts, places, type, comm);
    case REDUCE:
        return MAKE(Reduce, Ireduce, from, to, count, MPI_INT, MPI_SUM, root, comm);
    case ALLREDUCE:
        return MAKE(Allreduce, Iallreduce, from, to, count, MPI_INT, MPI_SUM, comm);
    case SCAN:
        return MAKE(Scan, Iscan, from, to, count, MPI_INT, MPI_SUM, comm);
    case EXSCAN:
        return MAKE(Exscan, Iexscan, from, to, count, MPI_INT, MPI_SUM, comm);
    default:
        return MAKE(Barrier, Ibarrier, comm);
    }
}

void call_make(any_call *call, form how, MPI_Request *request)
{
    prepare(call);
    set_context("kind %d in form %d, %d ints, %d peers, in place %d, between groups %d", call->kind, how,
                call->count, call->peers, call->in_place, call->inter);
    *request = MPI_REQUEST_NULL;
    if (!is_left_out(call))
        EXPECT((call->kind < BCAST ? make_one_of_seven : make_another)(call, how, request) == MPI_SUCCESS);
}

static int sum_over(int ranks, int index)
{
    int sum = 0;
    for (int rank = 0; rank < ranks; rank++)
        sum += value(rank, index);
    return sum;
}

static int expected_at(const any_call *call, int peer, int i)
{
    const int own = call->rank * call->count + i;
    if (call->kind == BCAST || scatters(call))
        return value(call->root, call->kind == BCAST ? i : own);
    if (call->kind <= ALLTOALLW || gathers(call))
        return value(peer, gathers(call) ? i : own);
    if (call->kind == SCAN || call->kind == EXSCAN)
        return sum_over(call->rank + (call->kind == SCAN), i);
    return sum_over(call->peers, call->kind < BCAST ? own : i);
}

void call_verify(const any_call *call)
{
    if (is_left_out(call) || call->kind == BARRIER || (is_for_root(call) && !call->is_root) ||
        ((call->kind == BCAST || scatters(call)) && call->root < 0) ||
        (call->kind == EXSCAN && call->rank == 0))
        return;
    const int blocks = call->kind <= ALLTOALLW || gathers(call) ? call->peers : 1;
    for (int block = 0; block < blocks; block++)
        for (int i = 0; i < call->count; i++)
            EXPECT(call->receive[block * call->count + i] == expected_at(call, block, i));
}
