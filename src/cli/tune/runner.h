/* Running one candidate at one point: through the whole checked call, and with proof that it was the one that
 * ran. Everything here is collective over the timed ranks, and gives all of them the same answer. */
#ifndef CS_CLI_TUNE_RUNNER_H
#define CS_CLI_TUNE_RUNNER_H

#include "cli/bench/timing.h"
#include "cli/tune/samples.h"
#include "cli/tune/workloads.h"
#include "core/select/controls.h"

/* What all points share. */
typedef struct {
    cs_sides sides;
    const cs_controls *controls;
    char *former;          /* a config's text, with the rules before tuning; NULL where there were none */
    const char *directory; /* for scratch files, or NULL */
    double started;        /* cs_seconds() */
    double seconds;        /* the budget */
    int64_t memory_bytes;  /* for a rank's buffers */
} cs_tuner;

typedef struct {
    const cs_tuner *tuner;
    const cs_point *point;
    cs_tune_case tune_case;
    cs_fixture fixture;
    int batch;
    double now; /* seconds into the budget, at the last step */
} cs_trial_setup;

typedef enum { CS_RUNNER_OK, CS_RUNNER_PASSED_OVER, CS_RUNNER_WRONG } cs_runner_state;

typedef struct {
    cs_candidate candidate;
    cs_runner_state state; /* never returns to CS_RUNNER_OK */
    double seconds;        /* per call, lately; 0 before it was timed */
    cs_samples samples;
} cs_runner;

/* Compares the result of a call with the MPI library's. */
void cs_runner_check(cs_runner *runner, cs_trial_setup *setup);

/* Times a batch, and adds a sample. */
void cs_runner_time(cs_runner *runner, cs_trial_setup *setup);

#endif
