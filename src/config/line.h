/* Where a value stands in a config's text. jansson keeps no positions, so a fault is looked up afterwards. */
#ifndef CS_CONFIG_LINE_H
#define CS_CONFIG_LINE_H

#include <stddef.h>

/* The way from the root of a JSON text to a value. */
typedef struct cs_json_position {
    const struct cs_json_position *parent; /* NULL for the root */
    const char *key;                       /* in the parent, or NULL for an item */
    size_t index;
} cs_json_position;

/* The line of the byte at `offset`, from 1. */
int cs_line_at(const char *text, size_t offset);

/* The line on which a value, or its key, starts in `text`. 0 where that is NULL, or without memory. */
int cs_line_of(const char *text, size_t length, const cs_json_position *position);

#endif
