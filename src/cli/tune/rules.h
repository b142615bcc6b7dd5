/* From tuned points to rules, and their place among the rules that a config has already. */
#ifndef CS_CLI_TUNE_RULES_H
#define CS_CLI_TUNE_RULES_H

#include "cli/tune/point.h"

/* The fewest rules that say what a sorted list of points found for `call`. Each has the key "tuned". NULL
 * without memory. */
json_t *cs_tuned_rules(const cs_point_list *list, cs_tunable call);

/* A new list of `fresh` and of `entry`, a call's valid entry in `algorithms` or NULL. The user's rules up to
 * the first without conditions lead, then come the fresh ones, then the rest. Nothing is dropped but tuned
 * rules that can no longer fit. NULL without memory. */
json_t *cs_rules_merge(json_t *entry, json_t *fresh);

#endif
