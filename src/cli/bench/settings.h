/* The benchmark's command line. */
#ifndef CS_CLI_BENCH_SETTINGS_H
#define CS_CLI_BENCH_SETTINGS_H

#include "cli/bench/workload.h"
#include "config/names.h"

typedef struct {
    cs_names groups, globs; /* where one is empty, it selects all */
    double seconds;
    int64_t memory_bytes;
    const char *io_directory;
    bool json, self, list, help;
} cs_bench_settings;

/* Leaves `argv` as it is, and points into it. Returns 0, or the exit status after printing a usage error. */
int cs_bench_settings_read(cs_bench_settings *settings, int argc, char **argv);

/* Finds the first selected case from number *index on, and moves *index past it. False at the end. */
bool cs_bench_next_case(const cs_bench_settings *settings, int *index, cs_bench_case *found);

int cs_bench_case_count(const cs_bench_settings *settings);

#endif
