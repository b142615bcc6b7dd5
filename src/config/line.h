/* Where a value stands in a config's text. jansson keeps no positions, so a fault is looked up afterwards. */
#ifndef CS_CONFIG_LINE_H
#define CS_CONFIG_LINE_H

#include "config/value.h"

/* The line of the byte at `offset`, from 1. */
int cs_line_at(const char *text, size_t offset);

/* The line on which the value, or its key, starts in its reader's text. 0 without a text or without memory.
 */
int cs_line_of(const cs_value *value);

#endif
