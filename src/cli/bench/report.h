/* The benchmark's output. A ratio is the library's time over collshim's, so above 1 collshim wins. */
#ifndef CS_CLI_BENCH_REPORT_H
#define CS_CLI_BENCH_REPORT_H

#include "cli/bench/conditions.h"
#include "cli/bench/settings.h"
#include "cli/bench/timing.h"

typedef struct {
    const cs_bench_settings *settings;
    cs_bench_conditions conditions;
    cs_timing_result *results; /* a group's follow one another */
    int count;
    int64_t calls; /* by each side, in all cases */
} cs_bench_report;

/* One line on stderr for the last result so far, out of `total`. */
void cs_bench_print_progress(const cs_bench_report *report, int total);

void cs_bench_print_table(const cs_bench_report *report);

/* As share/bench.schema.json describes it. NULL without memory. */
json_t *cs_bench_json(const cs_bench_report *report);

#endif
