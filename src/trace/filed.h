/* This rank's findings. run.h declares how they are filed. */
#ifndef CS_TRACE_FILED_H
#define CS_TRACE_FILED_H

#include <stdint.h>

/* Of each severity, on one rank. Further findings are only counted. */
enum { CS_MAX_FINDINGS = 1000 };

typedef struct {
    int64_t errors, warnings; /* without repeats */
    int64_t dropped;          /* those among them that were only counted */
} cs_filed_counts;

void cs_filed_start(int world_rank);

/* Brings "count" up to date on disk. */
cs_filed_counts cs_filed_finish(void);

#endif
