/* The sweep: a trial at each point of a list, within the time budget. */
#ifndef CS_CLI_TUNE_SWEEP_H
#define CS_CLI_TUNE_SWEEP_H

#include "cli/tune/runner.h"

/* Collective over the world. Fills in the results on every rank, while rank 0 shows progress on stderr.
 * Returns the point that failed the run, at which it stops, or NULL. */
const cs_point *cs_sweep(cs_tuner *tuner, cs_point_list *list);

#endif
