/* Workloads in which MPI_Alltoallw rearranges the data through derived types. */
#include <stddef.h>

#include "cli/bench/workload.h"

typedef struct {
    int start, length;
} share;

/* A rank's part of an axis of `size` points. It is empty for some where ranks outnumber points. */
static share share_of(const cs_bench_job *job, int64_t size, int rank)
{
    int start = (int)(size * rank / job->ranks);
    return (share){start, (int)(size * (rank + 1) / job->ranks) - start};
}

static void set_block(cs_bench_flow *flow, int peer, int count, int64_t first_double, MPI_Datatype type)
{
    PMPI_Type_commit(&type);
    flow->counts[peer] = count;
    flow->offsets[peer] = (int)(first_double * (int64_t)sizeof(double));
    flow->types[peer] = type;
}

/* `type`, which it frees, with another extent. */
static MPI_Datatype resized(MPI_Datatype type, MPI_Aint extent)
{
    MPI_Datatype result = MPI_DATATYPE_NULL;
    PMPI_Type_create_resized(type, 0, extent, &result);
    PMPI_Type_free(&type);
    return result;
}

static MPI_Datatype slice(const int shape[3], int axis, share part)
{
    int lengths[3] = {shape[0], shape[1], shape[2]};
    int starts[3] = {0};
    lengths[axis] = part.length;
    starts[axis] = part.start;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    PMPI_Type_create_subarray(3, shape, lengths, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
    return type;
}

/* A step of a 3-D FFT on a cube: from pencils along the last axis to pencils along the middle one. */
static void plan_pencils(cs_bench_job *job, int64_t size)
{
    share mine = share_of(job, size, job->rank);
    const int before[3] = {(int)size, mine.length, (int)size};
    const int after[3] = {(int)size, (int)size, mine.length};
    job->send.length = job->receive.length = size * size * mine.length;
    for (int peer = 0; peer < job->ranks; peer++) {
        share theirs = share_of(job, size, peer);
        if (mine.length == 0 || theirs.length == 0)
            continue;
        set_block(&job->send, peer, 1, 0, slice(before, 2, theirs));
        set_block(&job->receive, peer, 1, 0, slice(after, 1, theirs));
    }
}

/* A square matrix, split by rows. Each tile is sent row by row and received column by column. */
static void plan_transpose(cs_bench_job *job, int64_t size)
{
    share mine = share_of(job, size, job->rank);
    job->send.length = job->receive.length = size * mine.length;
    for (int peer = 0; peer < job->ranks; peer++) {
        share theirs = share_of(job, size, peer);
        if (mine.length == 0 || theirs.length == 0)
            continue;
        MPI_Datatype tile = MPI_DATATYPE_NULL;
        MPI_Datatype column = MPI_DATATYPE_NULL;
        PMPI_Type_vector(mine.length, theirs.length, (int)size, MPI_DOUBLE, &tile);
        PMPI_Type_vector(mine.length, 1, (int)size, MPI_DOUBLE, &column);
        set_block(&job->send, peer, 1, theirs.start, tile);
        set_block(&job->receive, peer, theirs.length, theirs.start, resized(column, sizeof(double)));
    }
}

typedef struct {
    double position[3];
    double mass, charge;
    int id, flags;
} record;

/* 28 of a record's 48 bytes, in two pieces. */
static MPI_Datatype position_and_id(void)
{
    const int lengths[] = {3, 1};
    const MPI_Aint offsets[] = {offsetof(record, position), offsetof(record, id)};
    const MPI_Datatype members[] = {MPI_DOUBLE, MPI_INT};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    PMPI_Type_create_struct(2, lengths, offsets, members, &type);
    return resized(type, sizeof(record));
}

/* `size` records for each peer. */
static void plan_records(cs_bench_job *job, int64_t size)
{
    int64_t block = size * (int64_t)(sizeof(record) / sizeof(double));
    job->send.length = job->receive.length = block * job->ranks;
    MPI_Datatype type = position_and_id();
    for (int peer = 0; peer < job->ranks; peer++) {
        set_block(&job->send, peer, (int)size, block * peer, type);
        set_block(&job->receive, peer, (int)size, block * peer, type);
    }
}

static void call(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    mpi->Alltoallw(job->send.buffer, job->send.counts, job->send.offsets, job->send.types,
                   job->receive.buffer, job->receive.counts, job->receive.offsets, job->receive.types,
                   job->comm);
}

const cs_workload cs_workload_pencils = {.name = "pencils", .unit = "^3", .plan = plan_pencils, .call = call};
const cs_workload cs_workload_transpose = {
    .name = "transpose", .unit = "^2", .plan = plan_transpose, .call = call};
const cs_workload cs_workload_records = {.name = "records", .unit = "", .plan = plan_records, .call = call};
