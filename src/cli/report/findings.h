/* Findings, merged across runs. Two are one where code, severity, call and source lines are the same. */
#ifndef CS_CLI_REPORT_FINDINGS_H
#define CS_CLI_REPORT_FINDINGS_H

#include <jansson.h>

/* Adds those of the run with index `run` to the object `merged`, which keeps and changes the first of each.
 */
void cs_findings_add(json_t *merged, const json_t *findings, size_t run);

/* A new array, errors first, with the lines of the source under `root`. */
json_t *cs_findings_list(json_t *merged, const char *root);

#endif
