#include "cli/tune/workloads.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/number.h"
#include "cli/bench/plain.h"
#include "cli/tune/files.h"

enum { LONGEST_RUN = 32 };

static int doubles_in(int64_t size)
{
    return (int)cs_divide_up(size, sizeof(double));
}

/* From 0 up to 1. */
static double draw(uint64_t seed, uint64_t which)
{
    return ldexp((double)(cs_mix(seed, which) >> 11), -53);
}

/* Some block has the full size. The others are empty, or a power of a uniform draw that has the wanted mean.
 */
static int count_between(const cs_bench_job *job, int64_t size, int from, int to)
{
    const cs_data_spread *pattern = &((const cs_tune_case *)job->pattern)->pattern;
    if (job->in_place && from > to)
        return count_between(job, size, to, from);
    if (from == 0 && to == job->ranks - 1)
        return doubles_in(size);
    const uint64_t seed = cs_mix((uint64_t)from + 1, (uint64_t)to + 1);
    if (draw(seed, 1) >= pattern->filled)
        return 0;
    return (int)cs_max(1, lround(doubles_in(size) * pow(draw(seed, 2), 1 / pattern->evenness - 1)));
}

/* Lays the blocks end to end. An offset can only wrap in a case that is over every memory cap. */
static void lay_out(cs_bench_flow *flow, int ranks, int64_t doubles_per_element, int64_t offsets_per_double)
{
    for (int peer = 0; peer < ranks; peer++) {
        flow->offsets[peer] = (int)(flow->length * offsets_per_double);
        flow->length += flow->counts[peer] * doubles_per_element;
    }
}

static void count_pairs(cs_bench_job *job, int64_t size, int run)
{
    for (int peer = 0; peer < job->ranks; peer++) {
        job->send.counts[peer] = (int)cs_divide_up(count_between(job, size, job->rank, peer), run);
        job->receive.counts[peer] = (int)cs_divide_up(count_between(job, size, peer, job->rank), run);
    }
}

static void plan_alltoallv(cs_bench_job *job, int64_t size)
{
    count_pairs(job, size, 1);
    lay_out(&job->send, job->ranks, 1, 1);
    lay_out(&job->receive, job->ranks, 1, 1);
}

/* Programs take MPI_Alltoallw for data that is not contiguous: here runs of up to 256 bytes, with equal gaps.
 */
static void plan_alltoallw(cs_bench_job *job, int64_t size)
{
    int run = 1;
    while (run < LONGEST_RUN && doubles_in(size) >= 16 * run && doubles_in(size) % (2 * run) == 0)
        run *= 2;
    MPI_Datatype dense = MPI_DATATYPE_NULL, spaced = MPI_DATATYPE_NULL;
    PMPI_Type_contiguous(run, MPI_DOUBLE, &dense);
    PMPI_Type_create_resized(dense, 0, 2 * (MPI_Aint)sizeof(double) * run, &spaced);
    PMPI_Type_free(&dense);
    PMPI_Type_commit(&spaced);
    for (int peer = 0; peer < job->ranks; peer++)
        job->send.types[peer] = job->receive.types[peer] = spaced;
    count_pairs(job, size, run);
    lay_out(&job->send, job->ranks, 2 * (int64_t)run, sizeof(double));
    lay_out(&job->receive, job->ranks, 2 * (int64_t)run, sizeof(double));
}

static void call_alltoallw(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    mpi->Alltoallw(cs_job_source(job), job->send.counts, job->send.offsets, job->send.types,
                   job->receive.buffer, job->receive.counts, job->receive.offsets, job->receive.types,
                   job->comm);
}

static void plan_shares(cs_bench_job *job, int64_t size)
{
    for (int peer = 0; peer < job->ranks; peer++)
        job->send.counts[peer] = count_between(job, size, 0, peer);
    lay_out(&job->send, job->ranks, 1, 1);
    job->receive.length = job->send.counts[job->rank];
}

static void call_scatter(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    const int count = (int)job->receive.length;
    mpi->Scatter(job->send.buffer, count, MPI_DOUBLE, job->receive.buffer, count, MPI_DOUBLE,
                 turn % job->ranks, job->comm);
}

static void plan_contributions(cs_bench_job *job, int64_t size)
{
    for (int peer = 0; peer < job->ranks; peer++)
        job->receive.counts[peer] = count_between(job, size, 0, peer);
    cs_bench_flow_lay_out(&job->receive, job->ranks);
    job->send.length = job->receive.counts[job->rank];
}

static void call_gather(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    const int count = (int)job->send.length;
    mpi->Gather(job->send.buffer, count, MPI_DOUBLE, job->receive.buffer, count, MPI_DOUBLE,
                turn % job->ranks, job->comm);
}

static void call_scan(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    mpi->Scan(job->send.buffer, job->receive.buffer, (int)job->send.length, MPI_DOUBLE, MPI_SUM, job->comm);
}

static void call_exscan(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    mpi->Exscan(job->send.buffer, job->receive.buffer, (int)job->send.length, MPI_DOUBLE, MPI_SUM, job->comm);
}

/* MPI leaves rank 0's result undefined. */
static void call_exscan_to_compare(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    call_exscan(mpi, job, turn);
    if (job->rank == 0)
        memset(job->receive.buffer, 0, (size_t)job->receive.length * sizeof(double));
}

static cs_workload workload_for(cs_tunable call)
{
    switch (call) {
    case CS_TUNE_ALLTOALL:
        return cs_workload_alltoall;
    case CS_TUNE_ALLTOALLV:
        return (cs_workload){.plan = plan_alltoallv, .call = cs_workload_alltoallv.call};
    case CS_TUNE_ALLTOALLW:
        return (cs_workload){.plan = plan_alltoallw, .call = call_alltoallw};
    case CS_TUNE_SCATTER:
        return (cs_workload){
            .moves_root = true, .plan = cs_workload_reduce_scatter_block.plan, .call = call_scatter};
    case CS_TUNE_SCATTERV:
        return (cs_workload){.moves_root = true, .plan = plan_shares, .call = cs_workload_scatterv.call};
    case CS_TUNE_REDUCE_SCATTER:
        return (cs_workload){.plan = plan_shares, .call = cs_workload_reduce_scatter.call};
    case CS_TUNE_BARRIER:
        return cs_workload_barrier;
    case CS_TUNE_BCAST:
        return cs_workload_bcast;
    case CS_TUNE_GATHER:
        return (cs_workload){.moves_root = true, .plan = cs_workload_allgather.plan, .call = call_gather};
    case CS_TUNE_GATHERV:
        return (cs_workload){
            .moves_root = true, .plan = plan_contributions, .call = cs_workload_gatherv.call};
    case CS_TUNE_ALLGATHER:
        return cs_workload_allgather;
    case CS_TUNE_ALLGATHERV:
        return (cs_workload){.plan = plan_contributions, .call = cs_workload_allgatherv.call};
    case CS_TUNE_REDUCE:
        return cs_workload_reduce;
    case CS_TUNE_ALLREDUCE:
        return cs_workload_allreduce;
    case CS_TUNE_SCAN:
        return (cs_workload){.plan = cs_workload_allreduce.plan, .call = call_scan};
    case CS_TUNE_EXSCAN:
        return (cs_workload){.plan = cs_workload_allreduce.plan, .call = call_exscan};
    default:
        return cs_workload_reduce_scatter_block;
    }
}

void cs_tune_case_make(cs_tune_case *made, const cs_point *point, const cs_sides *sides,
                       const char *directory)
{
    *made = (cs_tune_case){.bench = {.workload = &made->timed,
                                     .size = cs_round_up(point->block_bytes, sizeof(double)),
                                     .pattern = made},
                           .accesses = 1,
                           .pattern = point->pattern,
                           .sides = sides,
                           .directory = directory};
    if (cs_point_is_file(point)) {
        cs_tune_case_use_file(made, point->call == CS_TUNE_FILE_WRITE);
        return;
    }
    made->timed = workload_for(point->call);
    made->timed.in_place = point->in_place;
    made->checked = made->timed;
    if (point->call == CS_TUNE_EXSCAN)
        made->checked.call = call_exscan_to_compare;
}
