/* Copies between two regular layouts as one nest of loops, in the order that suits the cache. */
#ifndef CS_DATATYPE_PLAN_H
#define CS_DATATYPE_PLAN_H

#include "datatype/layout.h"
#include "datatype/runs.h"

enum { CS_PATTERN_LOOPS = 8, CS_PATTERN_FIELDS = 16 };

/* One side: nested loops over a record of a few runs. */
typedef struct {
    int loop_count, field_count;
    int64_t record_size;
    struct cs_pattern_loop {
        int64_t count, stride;
    } loops[CS_PATTERN_LOOPS + 1]; /* the outermost first; a join may add one */
    struct cs_pattern_field {
        int64_t offset, width;
    } fields[CS_PATTERN_FIELDS];
} cs_pattern;

/* Both sides, cut so that they go in step. */
typedef struct {
    int axis_count, field_count;
    cs_axis axes[2 * CS_PATTERN_LOOPS + 2];  /* the innermost first */
    int64_t units[2 * CS_PATTERN_LOOPS + 3]; /* the stream's bytes in one step of each axis */
    cs_field fields[2 * CS_PATTERN_FIELDS];
} cs_plan;

void cs_pattern_of_run(int64_t size, cs_pattern *pattern);

/* These return false where there are too many loops or runs. */
bool cs_pattern_of_record(const cs_layout *layout, const cs_node *node, cs_pattern *pattern);
bool cs_pattern_of_node(const cs_layout *layout, const cs_node *node, cs_pattern *pattern);

/* Uses the patterns up. False where their records or loops do not divide each other, which cannot happen
 * where one is a run of the other's size. */
bool cs_plan_join(cs_pattern *to, cs_pattern *from, cs_plan *plan);

/* Copies a range that both streams hold. `to` and `from` are where the streams start. */
void cs_plan_copy(const cs_plan *plan, char *to, const char *from, int64_t offset, int64_t bytes);

#endif
