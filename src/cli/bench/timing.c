#include "cli/bench/timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/number.h"
#include "cli/bench/job.h"
#include "cli/bench/scratch.h"
#include "cli/bench/served.h"
#include "cli/median.h"

enum {
    COMPARISONS = 2, /* before the timing, where they also warm up; one more follows it */
    PROBES = 2,
    BARRIER_PROBES = 5,
    UNTIMED_CALLS = COMPARISONS + PROBES + 1,
    FEWEST_ROUNDS = 5,
    FEWEST_SLOW_ROUNDS = 3,
    WANTED_ROUNDS = 25,
    MOST_ROUNDS = 1001,
    LONGEST_BATCH = 32,
};

/* A batch is long enough to dwarf the skew with which ranks leave a barrier, and otherwise short, since the
 * input is fresh only for its first call. */
static const double least_batch_seconds = 50e-6, barriers_to_a_batch = 10;

/* Where one comparison takes this long, a case gets no second one, no probes and fewer rounds. */
static const double slow_seconds = 0.5;

static double greatest(const cs_fixture *state, double value)
{
    cs_sides_maximum(state->sides, &value, 1);
    return value;
}

cs_timing_outcome cs_fixture_open(cs_fixture *state, const cs_bench_case *chosen, int64_t memory_bytes)
{
    state->workload = chosen->workload;
    if (greatest(state, !cs_job_plan(&state->job, chosen, state->sides->comm)) > 0)
        return CS_TIMING_NO_MEMORY;
    state->memory_bytes = (int64_t)greatest(state, (double)cs_job_bytes(&state->job));
    if (state->memory_bytes > memory_bytes)
        return CS_TIMING_OVER_CAP;
    if (greatest(state, !cs_job_allocate(&state->job, &state->copy)) > 0)
        return CS_TIMING_NO_MEMORY;
    if (state->workload->file || state->workload->makes_communicators)
        state->job.sides = state->sides;
    for (int side = 0; state->job.sides && side < CS_SIDES; side++)
        state->sides->calls[side].Comm_dup(state->job.comm, &state->job.comms[side]);
    if (state->workload->file)
        cs_scratch_create(&state->job, chosen->directory, state->workload->stays_open);
    return CS_TIMING_OK;
}

void cs_fixture_close(cs_fixture *state)
{
    if (state->job.files.directory)
        cs_scratch_remove(&state->job);
    for (int side = 0; state->job.sides && side < CS_SIDES; side++)
        state->sides->calls[side].Comm_free(&state->job.comms[side]);
    cs_job_free(&state->job);
    free(state->copy);
}

/* Leaves the call's result in the receive buffer: after a write, that is the rank's share of the file. */
static void call_afresh(const cs_fixture *state, int side)
{
    const cs_bench_job *job = &state->job;
    memset(job->receive.buffer, 0xa5, (size_t)job->receive.length * sizeof(double));
    cs_job_fill(job, state->turn);
    if (state->workload->file == CS_READS_FILE)
        cs_scratch_store(job, side);
    state->workload->call(&state->sides->calls[side], job, state->turn);
    if (state->workload->file == CS_WRITES_FILE)
        cs_scratch_load(job, side);
}

bool cs_fixture_results_match(cs_fixture *state)
{
    const cs_bench_job *job = &state->job;
    size_t bytes = (size_t)job->receive.length * sizeof(double);
    for (int side = 0; side < CS_SIDES; side++) {
        call_afresh(state, side);
        if (side == CS_LIBRARY)
            memcpy(state->copy, job->receive.buffer, bytes);
    }
    state->turn++;
    return greatest(state, memcmp((char *)state->copy, (char *)job->receive.buffer, bytes) != 0) == 0;
}

double cs_fixture_time_batch(const cs_fixture *state, int side, int batch)
{
    const cs_real_calls *mpi = &state->sides->calls[side];
    cs_job_fill(&state->job, CS_SIDES * state->turn + side);
    state->sides->barrier(state->sides->timed_ranks);
    double start = cs_seconds();
    for (int i = 0; i < batch; i++)
        state->workload->call(mpi, &state->job, state->turn + i);
    double seconds = (cs_seconds() - start) / batch;
    /* Also keeps a rank from refilling its input while another still works on the call. */
    return greatest(state, seconds);
}

/* Between nodes that skew is as long as a small call. */
static double seconds_for_batch(const cs_fixture *state)
{
    double barrier = INFINITY;
    for (int probe = 0; probe < BARRIER_PROBES; probe++) {
        const double start = cs_seconds();
        state->sides->barrier(state->sides->timed_ranks);
        barrier = fmin(barrier, greatest(state, cs_seconds() - start));
    }
    return fmax(least_batch_seconds, barriers_to_a_batch * barrier);
}

/* The fastest side sets the length. With a moving root, every batch gives each rank the same turns. */
static int choose_batch(cs_fixture *state, const cs_timing_limits *limits)
{
    const double batch_seconds = seconds_for_batch(state);
    double fastest = batch_seconds;
    for (int probe = 0; probe < PROBES; probe++, state->turn++)
        for (int side = 0; side < CS_SIDES; side++) {
            double seconds = cs_fixture_time_batch(state, side, 1);
            fastest = seconds > 0 && seconds < fastest ? seconds : fastest;
        }
    int64_t longest = cs_max(1, cs_min(LONGEST_BATCH, limits->calls / WANTED_ROUNDS));
    int64_t batch = cs_min((int64_t)(batch_seconds / fastest), longest);
    int ranks = state->job.ranks;
    if (state->workload->moves_root && ranks <= longest)
        batch = cs_max(1, batch / ranks) * ranks;
    return (int)batch;
}

static void summarize(double *samples, int count, double *median, double *mean)
{
    *median = cs_median(samples, count);
    *mean = 0;
    for (int i = 0; i < count; i++)
        *mean += samples[i] / count;
}

static int events_per_turn(const cs_fixture *state)
{
    return 1 + state->workload->more_events;
}

static void time_rounds(cs_fixture *state, const cs_timing_limits *limits, double deadline, bool slow,
                        cs_timing_result *result)
{
    double samples[CS_SIDES][MOST_ROUNDS];
    result->batch = slow ? 1 : choose_batch(state, limits);
    int64_t most =
        cs_min(MOST_ROUNDS, (limits->calls / events_per_turn(state) - UNTIMED_CALLS) / result->batch);
    int fewest = slow ? FEWEST_SLOW_ROUNDS : FEWEST_ROUNDS;
    int rounds = 0;
    while (rounds < fewest || (rounds < most && greatest(state, cs_seconds() - deadline) < 0)) {
        for (int side = 0; side < CS_SIDES; side++)
            samples[side][rounds] = cs_fixture_time_batch(state, side, result->batch);
        state->turn += result->batch;
        rounds++;
    }
    result->rounds = rounds;
    for (int side = 0; side < CS_SIDES; side++)
        summarize(samples[side], rounds, &result->median[side], &result->mean[side]);
}

static cs_timing_outcome run(cs_fixture *state, const cs_timing_limits *limits, cs_timing_result *result)
{
    double deadline = cs_seconds() + limits->seconds;
    cs_timing_outcome outcome = cs_fixture_open(state, &result->bench_case, limits->memory_bytes);
    result->memory_bytes = state->memory_bytes;
    if (outcome != CS_TIMING_OK)
        return outcome;
    bool slow = false;
    for (int i = 0; i < COMPARISONS && !slow; i++) {
        double start = cs_seconds();
        if (!cs_fixture_results_match(state))
            return CS_TIMING_MISMATCH;
        slow = greatest(state, cs_seconds() - start) > slow_seconds;
    }
    time_rounds(state, limits, deadline, slow, result);
    return cs_fixture_results_match(state) ? CS_TIMING_OK : CS_TIMING_MISMATCH;
}

cs_timing_result cs_time_case(const cs_sides *sides, const cs_bench_case *chosen,
                              const cs_timing_limits *limits)
{
    cs_fixture state = {.sides = sides};
    cs_timing_result result = {.bench_case = *chosen};
    const cs_served_calls earlier = cs_served_so_far();
    result.outcome = run(&state, limits, &result);
    result.algorithm = cs_served_since(&earlier);
    result.calls = (int64_t)state.turn * events_per_turn(&state);
    cs_fixture_close(&state);
    return result;
}
