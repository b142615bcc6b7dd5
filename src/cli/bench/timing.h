/* Timing one case on both sides. */
#ifndef CS_CLI_BENCH_TIMING_H
#define CS_CLI_BENCH_TIMING_H

#include "cli/bench/sides.h"
#include "cli/bench/workload.h"

/* The same on every rank. Both `seconds` and `calls` give way to a least number of rounds. */
typedef struct {
    double seconds;
    int64_t calls;        /* by each side */
    int64_t memory_bytes; /* for a rank's buffers; below 2 GiB, so that offsets fit an int */
} cs_timing_limits;

typedef enum { CS_TIMING_OK, CS_TIMING_MISMATCH, CS_TIMING_OVER_CAP, CS_TIMING_NO_MEMORY } cs_timing_outcome;

typedef struct {
    cs_bench_case bench_case;
    cs_timing_outcome outcome;
    const char *algorithm;                   /* as cs_served_since gives it */
    int64_t memory_bytes;                    /* on the rank that needs most */
    int rounds, batch;                       /* a round is a batch of calls by each side */
    int64_t calls;                           /* that leave an event, by each side, the untimed ones too */
    double median[CS_SIDES], mean[CS_SIDES]; /* over the rounds, of the slowest rank's seconds per call */
} cs_timing_result;

/* Collective over sides->timed_ranks; every rank gets the same times. */
cs_timing_result cs_time_case(const cs_sides *sides, const cs_bench_case *chosen,
                              const cs_timing_limits *limits);

/* One case, ready to be called: the steps of cs_time_case, for the tuner, which orders them differently. All
 * are collective. */
typedef struct {
    const cs_sides *sides;
    const cs_workload *workload;
    cs_bench_job job;
    double *copy;
    int64_t memory_bytes; /* on the rank that needs most */
    int turn;
} cs_fixture;

/* The fixture is zero but for `sides`. CS_TIMING_OK where it is ready. Either way, cs_fixture_close must
 * follow.
 */
cs_timing_outcome cs_fixture_open(cs_fixture *state, const cs_bench_case *chosen, int64_t memory_bytes);
void cs_fixture_close(cs_fixture *state);

/* Makes one call on each side from the same input. Bytes that a call must not touch count too. */
bool cs_fixture_results_match(cs_fixture *state);

/* The slowest rank's seconds per call, over `batch` calls on a fresh input. */
double cs_fixture_time_batch(const cs_fixture *state, int side, int batch);

#endif
