/* The arguments and buffers of one case on this rank. Nothing here communicates. */
#ifndef CS_CLI_BENCH_JOB_H
#define CS_CLI_BENCH_JOB_H

#include "cli/bench/workload.h"

/* Works out the arguments on `comm`. False without memory. Either way, cs_job_free must follow. */
bool cs_job_plan(cs_bench_job *job, const cs_bench_case *chosen, MPI_Comm comm);

/* The bytes that cs_job_allocate takes. */
int64_t cs_job_bytes(const cs_bench_job *job);

/* Allocates the buffers, and *copy large enough for a result; the caller frees that. False without memory. */
bool cs_job_allocate(cs_bench_job *job, double **copy);

/* Writes the call's input: whole numbers that differ by place, rank and `seed`, and whose sums are exact. */
void cs_job_fill(const cs_bench_job *job, int seed);

void cs_job_free(cs_bench_job *job);

#endif
