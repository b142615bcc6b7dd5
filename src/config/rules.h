/* The `algorithms` option: rules, checked against the catalogue and laid out per call. */
#ifndef CS_CONFIG_RULES_H
#define CS_CONFIG_RULES_H

#include "config/value.h"

/* Fills config->algorithms for every call. Its contract is that of cs_options_read. */
bool cs_read_algorithms(const cs_value *value, cs_config *config);

void cs_rules_free(cs_rules *rules);

/* The names of the calls in `serves`, a mask as in cs_offer. */
cs_names cs_calls_served(unsigned serves);

/* How many parameters the algorithm has. */
int cs_offer_parameter_count(const cs_offer *offer);

#endif
