/* Which algorithm served a case, from the counts in this rank's trace. */
#ifndef CS_CLI_BENCH_SERVED_H
#define CS_CLI_BENCH_SERVED_H

#include "coll/table.h"

typedef struct {
    int64_t by_row[CS_MOST_ALGORITHMS], by_library;
} cs_served_calls;

cs_served_calls cs_served_so_far(void);

/* The algorithm of collshim's that has served most calls since `earlier`, else "library". NULL where the
 * trace has counted none. */
const char *cs_served_since(const cs_served_calls *earlier);

#endif
