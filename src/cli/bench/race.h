/* Timing one case on both sides. */
#ifndef CS_CLI_BENCH_RACE_H
#define CS_CLI_BENCH_RACE_H

#include "cli/bench/sides.h"
#include "cli/bench/workload.h"

/* The same on every rank. Both `seconds` and `calls` give way to a least number of rounds. */
typedef struct {
    double seconds;
    int64_t calls;        /* by each side */
    int64_t memory_bytes; /* for a rank's buffers; below 2 GiB, so that offsets fit an int */
} cs_race_limits;

typedef enum { CS_RACE_TIMED, CS_RACE_MISMATCH, CS_RACE_OVER_CAP, CS_RACE_NO_MEMORY } cs_race_outcome;

typedef struct {
    cs_bench_case raced;
    cs_race_outcome outcome;
    int64_t memory_bytes;                    /* on the rank that needs most */
    int rounds, batch;                       /* a round is a batch of calls by each side */
    int64_t calls;                           /* that leave an event, by each side, the untimed ones too */
    double median[CS_SIDES], mean[CS_SIDES]; /* over the rounds, of the slowest rank's seconds per call */
} cs_race_result;

/* Collective over the racers; every rank gets the same result. */
cs_race_result cs_race(const cs_sides *sides, const cs_bench_case *chosen, const cs_race_limits *limits);

/* One case, ready to be called: the steps of cs_race, for races of another form. All are
 * collective. */
typedef struct {
    const cs_sides *sides;
    const cs_workload *workload;
    cs_bench_job job;
    double *copy;
    int64_t memory_bytes; /* on the rank that needs most */
    int turn;
} cs_track;

/* The track is zero but for `sides`. CS_RACE_TIMED where it is ready. Either way, cs_track_close must follow.
 */
cs_race_outcome cs_track_open(cs_track *state, const cs_bench_case *chosen, int64_t memory_bytes);
void cs_track_close(cs_track *state);

/* Makes one call on each side from the same input. Bytes that a call must not touch count too. */
bool cs_track_results_match(cs_track *state);

/* The slowest rank's seconds per call, over `batch` calls on a fresh input. */
double cs_track_time_batch(const cs_track *state, int side, int batch);

#endif
