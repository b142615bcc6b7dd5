/* The calls that stand for a point: of its size, with its share of empty blocks and its skew. */
#ifndef CS_CLI_TUNE_WORKLOADS_H
#define CS_CLI_TUNE_WORKLOADS_H

#include "cli/tune/case.h"

/* `made` refers to itself, so it must stay where it is. */
void cs_tune_case_make(cs_tune_case *made, const cs_point *point, const cs_sides *sides,
                       const char *directory);

#endif
