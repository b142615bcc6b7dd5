/* The calls that the tuner times and verifies for one point. */
#ifndef CS_CLI_TUNE_CASE_H
#define CS_CLI_TUNE_CASE_H

#include "cli/bench/sides.h"
#include "cli/bench/workload.h"
#include "cli/tune/point.h"

/* A job's `pattern` points at one of these. */
typedef struct cs_tune_case {
    cs_bench_case bench;
    cs_workload timed;
    cs_workload checked; /* the same calls, with all of their effect left in the receive buffer */
    int accesses;        /* the calls of the point's kind that one call of either makes */
    void (*reset)(
        const struct cs_tune_case *tune_case); /* before each timed call, outside its time; or NULL */
    cs_data_spread pattern;
    const cs_sides *sides;
    const char *directory; /* for the scratch file */
    int file_number;
} cs_tune_case;

#endif
