/* What jansson lacks. A member that is missing or of another type reads as "" or 0. */
#ifndef CS_BASE_JSON_H
#define CS_BASE_JSON_H

#include <jansson.h>

const char *cs_text_at(const json_t *object, const char *key);
json_int_t cs_integer_at(const json_t *object, const char *key);

/* Sorts an array in place, and returns it. Equals keep their order. NULL without memory, and the array is
 * then as it was. */
json_t *cs_sort_heaviest_first(json_t *array, double (*weigh)(const json_t *));

#endif
