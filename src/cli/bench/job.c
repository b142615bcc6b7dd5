#include "cli/bench/job.h"

#include <stdlib.h>

#include "base/hash.h"

static bool make_arrays(cs_bench_flow *flow, int ranks)
{
    flow->counts = calloc((size_t)ranks, sizeof *flow->counts);
    flow->offsets = calloc((size_t)ranks, sizeof *flow->offsets);
    flow->types = calloc((size_t)ranks, sizeof *flow->types);
    for (int peer = 0; flow->types && peer < ranks; peer++)
        flow->types[peer] = MPI_DOUBLE;
    return flow->counts && flow->offsets && flow->types;
}

bool cs_job_plan(cs_bench_job *job, const cs_bench_case *chosen, MPI_Comm comm)
{
    *job = (cs_bench_job){.comm = comm, .pattern = chosen->pattern, .in_place = chosen->workload->in_place};
    PMPI_Comm_rank(comm, &job->rank);
    PMPI_Comm_size(comm, &job->ranks);
    if (!make_arrays(&job->send, job->ranks) || !make_arrays(&job->receive, job->ranks))
        return false;
    chosen->workload->plan(job, chosen->size);
    if (job->in_place)
        job->send.length = 0;
    return !job->out_of_memory;
}

int64_t cs_job_bytes(const cs_bench_job *job)
{
    return (job->send.length + 2 * job->receive.length) * (int64_t)sizeof(double);
}

/* From malloc, with no more alignment than a program's own buffers have. */
static double *allocate(int64_t length)
{
    return calloc((size_t)length + 1, sizeof(double));
}

bool cs_job_allocate(cs_bench_job *job, double **copy)
{
    job->send.buffer = allocate(job->send.length);
    job->receive.buffer = allocate(job->receive.length);
    *copy = allocate(job->receive.length);
    return job->send.buffer && job->receive.buffer && *copy;
}

void cs_job_fill(const cs_bench_job *job, int seed)
{
    const cs_bench_flow *input = job->in_place ? &job->receive : &job->send;
    int64_t first = (uint32_t)cs_mix((uint64_t)job->rank + 1, (uint64_t)seed);
    for (int64_t i = 0; i < input->length; i++)
        input->buffer[i] = (double)(first + i);
}

static void forget_type(cs_bench_flow *flow, int ranks, MPI_Datatype type)
{
    for (int peer = 0; flow->types && peer < ranks; peer++)
        if (flow->types[peer] == type)
            flow->types[peer] = MPI_DOUBLE;
}

static void free_types(cs_bench_job *job, const cs_bench_flow *flow)
{
    for (int peer = 0; flow->types && peer < job->ranks; peer++) {
        MPI_Datatype type = flow->types[peer];
        if (type == MPI_DOUBLE)
            continue;
        forget_type(&job->send, job->ranks, type);
        forget_type(&job->receive, job->ranks, type);
        PMPI_Type_free(&type);
    }
}

static void free_flow(cs_bench_flow *flow)
{
    free(flow->buffer);
    free(flow->counts);
    free(flow->offsets);
    free(flow->types);
}

void cs_job_free(cs_bench_job *job)
{
    free_types(job, &job->send);
    free_types(job, &job->receive);
    free_flow(&job->send);
    free_flow(&job->receive);
}
