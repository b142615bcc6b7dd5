/* A run as it lies on disk, whole or not. */
#ifndef CS_CLI_REPORT_SAVED_H
#define CS_CLI_REPORT_SAVED_H

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    json_t *summary;  /* where it lacks ranks, with the figures of the traces if those hold more */
    json_t *findings; /* an array */
    json_t *entry;    /* for a report's "runs" */
} cs_saved_run;

/* False, after a message and with nothing to free, where the format is of a later version. */
bool cs_saved_run_read(cs_saved_run *run, const char *directory);
void cs_saved_run_free(cs_saved_run *run);

/* A new object: the run's summary.json, or an empty one where that cannot be read. */
json_t *cs_saved_summary(const char *directory);

#endif
