/* Finding run directories and the files in them. Paths are JSON strings that hold any bytes. */
#ifndef CS_CLI_REPORT_FIND_H
#define CS_CLI_REPORT_FIND_H

#include <jansson.h>
#include <stdbool.h>

/* A new array of the run directories at or below `paths`, each once. Below a path, links are followed, and
 * .git and the runs of tune and bench are left out. NULL, after a message, where a directory cannot be read.
 */
json_t *cs_find_runs(const char *const *paths, int count);

/* A new array of the files `run`/`folder`/rank-*.json, by rank. */
json_t *cs_find_rank_files(const char *run, const char *folder);

#endif
