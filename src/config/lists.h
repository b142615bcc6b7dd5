/* Readers for the options that hold a list or a map. Their contract is that of cs_options_read. */
#ifndef CS_CONFIG_LISTS_H
#define CS_CONFIG_LISTS_H

#include "config/value.h"

bool cs_read_severity(const cs_value *value, cs_config *config);
bool cs_read_suppress(const cs_value *value, cs_config *config);
bool cs_read_skip_frames(const cs_value *value, cs_config *config);

#endif
