/* A candidate: an algorithm with values for its parameters. All of them follow from the table of algorithms.
 */
#ifndef CS_CLI_TUNE_CANDIDATE_H
#define CS_CLI_TUNE_CANDIDATE_H

#include "config/config.h"

/* Beside the CS_USE_ of a rule: whatever the rules took before tuning. */
enum { CS_USE_FORMER = CS_USE_LIBRARY - 1, CS_MOST_VALUES = 6 };

typedef struct {
    int use; /* a row of the table, or CS_USE_ */
    int64_t parameters[CS_MAX_PARAMETERS];
} cs_candidate;

/* With its presets. */
cs_candidate cs_candidate_of(int use);

bool cs_candidates_are_equal(const cs_candidate *one, const cs_candidate *other);

const char *cs_candidate_algorithm(const cs_candidate *candidate);

/* Such as "bruck radix=4". Presets are left out. */
typedef struct {
    char text[160];
} cs_candidate_name;
cs_candidate_name cs_name_candidate(const cs_candidate *candidate);

/* Adds "use" and the parameters to `rule`, and returns it. NULL where that is, or without memory. */
json_t *cs_candidate_into_rule(const cs_candidate *candidate, json_t *rule);

/* Values worth trying on a communicator of this shape. All are within bounds; some may be equal. */
void cs_parameter_values(const cs_parameter *parameter, int ranks, int nodes, int64_t values[CS_MOST_VALUES]);

#endif
