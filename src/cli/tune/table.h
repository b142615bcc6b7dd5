/* What the tuner prints. */
#ifndef CS_CLI_TUNE_TABLE_H
#define CS_CLI_TUNE_TABLE_H

#include "cli/tune/point.h"

/* A line on stderr for a point that has just been tuned. */
void cs_tune_print_progress(const cs_point_list *list, int index, double seconds);

/* The gains of a sorted list of points, on stdout. `traced_seconds` is the length of the traced run, or
 * negative. */
void cs_tune_print_table(const cs_point_list *list, double traced_seconds);

#endif
