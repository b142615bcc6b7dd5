#include "support/exercise.h"

#include <stdlib.h>

enum { UNTOUCHED = -1 };

static bool is_scatter(call_kind kind)
{
    return kind == SCATTER || kind == SCATTERV;
}

static bool is_gather(call_kind kind)
{
    return kind >= GATHER && kind <= ALLGATHERV;
}

static bool is_rooted(call_kind kind)
{
    return is_scatter(kind) || kind == BCAST || kind == GATHER || kind == GATHERV || kind == REDUCE;
}

static int value(const exercise *call, int from, int to, int index)
{
    int salt = call->kind < REDUCE_SCATTER || call->kind >= CALL_COUNT ? call->count % 1009 : 0;
    return from * 100003 + to * 1009 + index + (int)call->kind + 7 * salt;
}

static int world_rank_of_first(MPI_Group group)
{
    MPI_Group world;
    int first;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_translate_ranks(group, 1, &(int){0}, world, &first);
    MPI_Group_free(&world);
    MPI_Group_free(&group);
    return first;
}

static int root_between_groups(const exercise *call)
{
    MPI_Group local, remote;
    MPI_Comm_group(call->comm, &local);
    MPI_Comm_remote_group(call->comm, &remote);
    if (world_rank_of_first(local) > world_rank_of_first(remote))
        return call->peers - 1;
    return call->rank == size_of(call->comm) - 1 ? MPI_ROOT : MPI_PROC_NULL;
}

exercise *exercise_prepare(call_kind kind, MPI_Comm comm, int count, bool in_place)
{
    exercise *call = allocate(1, sizeof *call);
    int inter, size = size_of(comm), sent = count;
    *call = (exercise){.kind = kind, .comm = comm, .rank = rank_in(comm), .peers = size, .count = count};
    call->root = size - 1;
#ifdef MPICH
    if (kind == REDUCE && in_place) /* at another root, MPICH 4.0's own crashes on a long vector */
        call->root = 0;
#endif
    MPI_Comm_test_inter(comm, &inter);
    if (inter) {
        MPI_Comm_remote_size(comm, &call->peers);
        call->root = root_between_groups(call);
        call->count *= kind >= REDUCE_SCATTER ? call->peers : 1;
        sent *= kind >= REDUCE_SCATTER ? size : 1;
    }
    call->in_place = in_place && kind != BCAST && (!is_rooted(kind) || call->rank == call->root);
    for (int peer = 0; peer < MAX_RANKS; peer++) {
        call->counts[peer] = call->count;
        call->displacements[peer] = peer * call->count * (kind == ALLTOALLW ? (int)sizeof(int) : 1);
        call->types[peer] = MPI_INT;
    }

    call->length = (size_t)call->peers * (size_t)(sent > call->count ? sent : call->count) + 1;
    call->send = allocate(call->length, sizeof(int));
    call->receive = allocate(call->length, sizeof(int));
    for (size_t i = 0; i < call->length; i++)
        call->receive[i] = UNTOUCHED;
    int *input = call->in_place && !is_scatter(kind) ? call->receive : call->send;
    if (call->in_place && is_gather(kind))
        input += call->displacements[call->rank];
    for (int peer = 0; peer < (kind < CALL_COUNT ? call->peers : 1); peer++)
        for (int i = 0; i < sent; i++)
            *input++ = value(call, call->rank, peer, i);
    return call;
}

static const void *source(const exercise *call)
{
    return call->in_place && !is_scatter(call->kind) ? MPI_IN_PLACE : call->send;
}

static void *target(const exercise *call)
{
    return call->in_place && is_scatter(call->kind) ? MPI_IN_PLACE : call->receive;
}

static void run_one_block_call(exercise *call)
{
    const void *from = source(call);
    void *to = target(call);
    const int count = call->count, *counts = call->counts, *places = call->displacements;
    if (call->kind == BARRIER)
        MPI_Barrier(call->comm);
    else if (call->kind == BCAST)
        MPI_Bcast(call->rank == call->root ? call->send : to, count, MPI_INT, call->root, call->comm);
    else if (call->kind == GATHER)
        MPI_Gather(from, count, MPI_INT, to, count, MPI_INT, call->root, call->comm);
    else if (call->kind == GATHERV)
        MPI_Gatherv(from, count, MPI_INT, to, counts, places, MPI_INT, call->root, call->comm);
    else if (call->kind == ALLGATHER)
        MPI_Allgather(from, count, MPI_INT, to, count, MPI_INT, call->comm);
    else if (call->kind == ALLGATHERV)
        MPI_Allgatherv(from, count, MPI_INT, to, counts, places, MPI_INT, call->comm);
    else if (call->kind == REDUCE)
        MPI_Reduce(from, to, count, MPI_INT, MPI_SUM, call->root, call->comm);
    else if (call->kind == ALLREDUCE)
        MPI_Allreduce(from, to, count, MPI_INT, MPI_SUM, call->comm);
    else if (call->kind == SCAN)
        MPI_Scan(from, to, count, MPI_INT, MPI_SUM, call->comm);
    else
        MPI_Exscan(from, to, count, MPI_INT, MPI_SUM, call->comm);
}

void exercise_run(exercise *call)
{
    const void *from = source(call);
    void *to = target(call);
    const int count = call->count, *counts = call->counts, *places = call->displacements;
    if (call->kind == ALLTOALL)
        MPI_Alltoall(from, count, MPI_INT, to, count, MPI_INT, call->comm);
    else if (call->kind == ALLTOALLV)
        MPI_Alltoallv(from, counts, places, MPI_INT, to, counts, places, MPI_INT, call->comm);
    else if (call->kind == ALLTOALLW)
        MPI_Alltoallw(from, counts, places, call->types, to, counts, places, call->types, call->comm);
    else if (call->kind == SCATTER)
        MPI_Scatter(from, count, MPI_INT, to, count, MPI_INT, call->root, call->comm);
    else if (call->kind == SCATTERV)
        MPI_Scatterv(from, counts, places, MPI_INT, to, count, MPI_INT, call->root, call->comm);
    else if (call->kind == REDUCE_SCATTER)
        MPI_Reduce_scatter(from, to, counts, MPI_INT, MPI_SUM, call->comm);
    else if (call->kind == REDUCE_SCATTER_BLOCK)
        MPI_Reduce_scatter_block(from, to, count, MPI_INT, MPI_SUM, call->comm);
    else
        run_one_block_call(call);
}

void exercise_start(exercise *call, MPI_Request *request)
{
    const void *from = source(call);
    void *to = target(call);
    const int count = call->count, *counts = call->counts, *places = call->displacements;
    MPI_Comm comm = call->comm;
    if (call->kind == ALLTOALL)
        MPI_Ialltoall(from, count, MPI_INT, to, count, MPI_INT, comm, request);
    else if (call->kind == ALLTOALLV)
        MPI_Ialltoallv(from, counts, places, MPI_INT, to, counts, places, MPI_INT, comm, request);
    else if (call->kind == ALLTOALLW)
        MPI_Ialltoallw(from, counts, places, call->types, to, counts, places, call->types, comm, request);
    else if (call->kind == SCATTER)
        MPI_Iscatter(from, count, MPI_INT, to, count, MPI_INT, call->root, comm, request);
    else if (call->kind == SCATTERV)
        MPI_Iscatterv(from, counts, places, MPI_INT, to, count, MPI_INT, call->root, comm, request);
    else if (call->kind == REDUCE_SCATTER)
        MPI_Ireduce_scatter(from, to, counts, MPI_INT, MPI_SUM, comm, request);
    else
        MPI_Ireduce_scatter_block(from, to, count, MPI_INT, MPI_SUM, comm, request);
}

static int expected_of_one_block_call(const exercise *call, int block, int index)
{
    const call_kind kind = call->kind;
    const bool is_root = call->rank == call->root;
    if (kind == BARRIER || (kind == EXSCAN && call->rank == 0))
        return call->in_place ? value(call, call->rank, 0, index) : UNTOUCHED;
    if (kind == BCAST)
        return is_root ? UNTOUCHED : value(call, call->root, 0, index);
    if (is_rooted(kind) && !is_root)
        return UNTOUCHED;
    if (is_gather(kind))
        return value(call, block, 0, index);
    int sum = 0;
    for (int peer = 0; peer < (kind >= SCAN ? call->rank + (kind == SCAN) : call->peers); peer++)
        sum += value(call, peer, 0, index);
    return sum;
}

static int expected(const exercise *call, int block, int index)
{
    if (call->kind >= CALL_COUNT)
        return expected_of_one_block_call(call, block, index);
    if (is_scatter(call->kind))
        return call->root < 0 || call->in_place ? UNTOUCHED : value(call, call->root, call->rank, index);
    if (call->kind < SCATTER)
        return value(call, block, call->rank, index);
    int sum = 0;
    for (int peer = 0; peer < call->peers; peer++)
        sum += value(call, peer, call->rank, index);
    return sum;
}

void exercise_verify(exercise *call)
{
    const int *received = call->receive;
    for (int block = 0; block < (call->kind < SCATTER || is_gather(call->kind) ? call->peers : 1); block++)
        for (int i = 0; i < call->count; i++, received++)
            if (*received != expected(call, block, i))
                fail("call kind %d with %d ints a block: block %d holds %d at %d, not %d", call->kind,
                     call->count, block, *received, i, expected(call, block, i));
    EXPECT(call->receive[call->length - 1] == UNTOUCHED);
    free(call->send);
    free(call->receive);
    free(call);
}

void exercise_one(call_kind kind, MPI_Comm comm, int count, bool in_place)
{
    exercise *call = exercise_prepare(kind, comm, count, in_place);
    exercise_run(call);
    exercise_verify(call);
}

void exercise_all(MPI_Comm comm, int count)
{
    for (call_kind kind = 0; kind < CALL_COUNT; kind++)
        exercise_one(kind, comm, count, false);
}

void exercise_one_block_calls(MPI_Comm comm, int count)
{
    for (call_kind kind = CALL_COUNT; kind < ALL_CALL_COUNT; kind++)
        exercise_one(kind, comm, count, false);
}
