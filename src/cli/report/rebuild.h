/* The summary that a killed run could not write, from its traces. */
#ifndef CS_CLI_REPORT_REBUILD_H
#define CS_CLI_REPORT_REBUILD_H

#include <jansson.h>

/* A new object with a summary's "sites", "calls", "checked", "events", "ranks_reported" and
 * "duration_seconds". Calls are those of the rank that made most, and so a lower bound. */
json_t *cs_rebuild_summary(const json_t *traces);

#endif
