/* The points that a traced run suggests. */
#ifndef CS_CLI_TUNE_TRACED_H
#define CS_CLI_TUNE_TRACED_H

#include "cli/tune/point.h"

/* Reads the summary of the run at `path`, a directory or the file itself. Lays out its calls that are in the
 * mask `calls`, the costliest first. Returns the summary, which the caller frees, or NULL after printing why
 * not. */
json_t *cs_point_list_from_run(cs_point_list *list, const char *path, unsigned calls);

#endif
