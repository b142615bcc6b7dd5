/* The config file that the tuner writes. Each function returns false after printing why. */
#ifndef CS_CLI_TUNE_OUTPUT_H
#define CS_CLI_TUNE_OUTPUT_H

#include "cli/tune/point.h"

/* Before tuning: whether `path` is absent or a valid config, and can be replaced. */
bool cs_tune_output_check(const char *path);

/* Adds the rules of a sorted list of points to what the file holds by now. It is replaced at once or not at
 * all. */
bool cs_tune_output_write(const char *path, const cs_point_list *list);

#endif
