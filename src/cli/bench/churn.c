/* Workloads in which no call repeats the last, or which collshim only passes on. A size is the bytes that a
 * rank sends to one peer. */
#include <stddef.h>

#include "base/hash.h"
#include "cli/bench/workload.h"

enum { NEIGHBOURS = 2 };

static int doubles(int64_t size)
{
    return (int)(size / (int64_t)sizeof(double));
}

static void plan_blocks(cs_bench_job *job, int length, int blocks)
{
    job->send.length = job->receive.length = (int64_t)length * blocks;
}

static void plan_halo(cs_bench_job *job, int64_t size)
{
    plan_blocks(job, doubles(size), NEIGHBOURS);
}

static void call_halo(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    const int length = (int)job->send.length / NEIGHBOURS;
    const int peers[NEIGHBOURS] = {(job->rank + job->ranks - 1) % job->ranks, (job->rank + 1) % job->ranks};
    MPI_Request requests[2 * NEIGHBOURS];
    MPI_Status statuses[2 * NEIGHBOURS];
    for (int way = 0; way < NEIGHBOURS; way++)
        mpi->Irecv(job->receive.buffer + (ptrdiff_t)way * length, length, MPI_DOUBLE,
                   peers[NEIGHBOURS - 1 - way], way, job->comm, &requests[way]);
    for (int way = 0; way < NEIGHBOURS; way++)
        mpi->Isend(job->send.buffer + (ptrdiff_t)way * length, length, MPI_DOUBLE, peers[way], way, job->comm,
                   &requests[NEIGHBOURS + way]);
    mpi->Waitall(2 * NEIGHBOURS, requests, statuses);
}

static void plan_counts(cs_bench_job *job, int64_t size)
{
    plan_blocks(job, doubles(size), job->ranks);
}

/* From 1 to `most`, as both ranks of the pair work it out. */
static int random_count(int most, int turn, int from, int to)
{
    return 1 + (int)(cs_mix(cs_mix((uint64_t)turn + 1, (uint64_t)from), (uint64_t)to) % (uint64_t)most);
}

static void call_counts(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    const cs_bench_flow *send = &job->send, *receive = &job->receive;
    const int most = (int)(send->length / job->ranks);
    for (int peer = 0, sent = 0, received = 0; peer < job->ranks; peer++) {
        send->offsets[peer] = sent;
        receive->offsets[peer] = received;
        sent += send->counts[peer] = random_count(most, turn, job->rank, peer);
        received += receive->counts[peer] = random_count(most, turn, peer, job->rank);
    }
    mpi->Alltoallv(send->buffer, send->counts, send->offsets, MPI_DOUBLE, receive->buffer, receive->counts,
                   receive->offsets, MPI_DOUBLE, job->comm);
}

static void plan_type(cs_bench_job *job, int64_t size)
{
    plan_blocks(job, doubles(size), job->ranks);
    job->send.length *= 2;
}

/* Sends every other double. */
static void call_type(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    const int length = (int)(job->receive.length / job->ranks);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    mpi->Type_vector(length, 1, 2, MPI_DOUBLE, &type);
    mpi->Type_commit(&type);
    mpi->Alltoall(job->send.buffer, 1, type, job->receive.buffer, length, MPI_DOUBLE, job->comm);
    mpi->Type_free(&type);
}

static void plan_sum(cs_bench_job *job, int64_t size)
{
    plan_blocks(job, doubles(size), 1);
}

static void sum_and_free(const cs_real_calls *mpi, const cs_bench_job *job, MPI_Comm comm)
{
    mpi->Allreduce(job->send.buffer, job->receive.buffer, (int)job->send.length, MPI_DOUBLE, MPI_SUM, comm);
    mpi->Comm_free(&comm);
}

static void call_dup(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    MPI_Comm comm = MPI_COMM_NULL;
    mpi->Comm_dup(job->comms[cs_side_of(job, mpi)], &comm);
    sum_and_free(mpi, job, comm);
}

/* Into halves, where those have two ranks each, and in reverse order. */
static void call_split(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    MPI_Comm comm = MPI_COMM_NULL;
    mpi->Comm_split(job->comms[cs_side_of(job, mpi)], job->ranks >= 4 ? job->rank % 2 : 0, -job->rank, &comm);
    sum_and_free(mpi, job, comm);
}

const cs_workload cs_workload_halo = {.name = "halo", .plan = plan_halo, .call = call_halo};
const cs_workload cs_workload_new_counts = {.name = "new_counts", .plan = plan_counts, .call = call_counts};
const cs_workload cs_workload_new_type = {.name = "new_type", .plan = plan_type, .call = call_type};
const cs_workload cs_workload_new_dup = {
    .name = "new_dup", .makes_communicators = true, .more_events = 1, .plan = plan_sum, .call = call_dup};
const cs_workload cs_workload_new_split = {
    .name = "new_split", .makes_communicators = true, .more_events = 1, .plan = plan_sum, .call = call_split};
