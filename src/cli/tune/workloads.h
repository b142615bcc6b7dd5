/* The calls that stand for a point: of its size, with its share of empty blocks and its skew. */
#ifndef CS_CLI_TUNE_WORKLOADS_H
#define CS_CLI_TUNE_WORKLOADS_H

#include "cli/bench/sides.h"
#include "cli/bench/workload.h"
#include "cli/tune/point.h"

/* A job's `pattern` points at one of these. */
typedef struct cs_tune_case {
    cs_bench_case bench;
    cs_workload timed;
    cs_workload checked; /* the same calls, with all of their effect left in the receive buffer */
    int accesses;        /* the calls of the point's kind that one call of either makes */
    void (*reset)(const struct cs_tune_case *raced); /* before each timed call, outside its time; or NULL */
    cs_data_spread pattern;
    const cs_sides *sides;
    const char *directory; /* for the scratch file */
    int file_number;
} cs_tune_case;

/* `made` refers to itself, so it must stay where it is. */
void cs_tune_case_make(cs_tune_case *made, const cs_point *point, const cs_sides *sides,
                       const char *directory);

#endif
