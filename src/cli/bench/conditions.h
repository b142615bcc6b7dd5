/* What a benchmark's figures depend on, besides the code: the machine, the MPI and the config. */
#ifndef CS_CLI_BENCH_CONDITIONS_H
#define CS_CLI_BENCH_CONDITIONS_H

#include <jansson.h>

#include "cli/bench/sides.h"

typedef struct {
    int rank, ranks, nodes;
    char mpi[128], cpu[128]; /* this rank's */
    /* How many calls each rank can make before the trace may stop keeping events and only count them, which
     * is cheaper. INT64_MAX where no events are kept anyway. */
    int64_t traced_calls;
    json_t *config; /* in force, on rank 0; NULL elsewhere, and with `self` */
} cs_bench_conditions;

/* Collective over the world. `self`: collshim takes no part. False on every rank where rank 0 could not read
 * the config, and has said so. The caller releases conditions->config. */
bool cs_bench_conditions_find(cs_bench_conditions *conditions, const cs_sides *sides, bool self);

#endif
