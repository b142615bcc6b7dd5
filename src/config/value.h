/* A JSON value that knows where it stands, so that whatever reads it can say what is wrong with it.
 *
 * Every function here that returns bool returns false after leaving a message in the reader.
 */
#ifndef CS_CONFIG_VALUE_H
#define CS_CONFIG_VALUE_H

#include "base/text.h"
#include "config/config.h"
#include "config/line.h"
#include "config/names.h"

typedef struct {
    const char *file; /* what messages call the text being read */
    const char *text; /* that text, or NULL where messages need no line */
    size_t length;
    cs_catalogue *catalogue;
    char *error; /* the first fault, safe for a terminal; stays NULL where memory ran out */
} cs_config_reader;

typedef struct {
    cs_config_reader *reader;
    json_t *json;              /* NULL for a member that is absent */
    char path[128];            /* such as "algorithms.scatter[1].use" */
    cs_json_position position; /* points into the parent value, which must outlive this one */
} cs_value;

/* Records "FILE: MESSAGE". */
bool cs_config_fail(cs_config_reader *reader, const char *format, ...) CS_PRINTF(2, 3);

cs_value cs_value_member(const cs_value *object, const char *key);
cs_value cs_value_item(const cs_value *array, size_t index);

/* For a fault of the key itself: the object's path, on the key's line. */
cs_value cs_value_key(const cs_value *object, const char *key);

/* Records "FILE: line N: PATH: MESSAGE". */
bool cs_value_fail(const cs_value *value, const char *format, ...) CS_PRINTF(2, 3);

/* Records that the value must be `wanted`, such as "a list", and what it is instead. */
bool cs_value_fail_type(const cs_value *value, const char *wanted);

/* Records that `typed`, found in the value, is no known `noun`, and which of `valid` may be meant. */
bool cs_value_fail_name(const cs_value *value, const char *noun, const char *typed, const cs_names *valid);

/* Whether every key of the value, if it is an object, is among `valid`. A message calls a key a `noun`. */
bool cs_value_keys(const cs_value *value, const char *noun, const cs_names *valid);

bool cs_value_integer(const cs_value *value, int64_t least, int64_t most, int64_t *integer);
bool cs_value_boolean(const cs_value *value, bool *boolean);

/* A string that is not empty. It lives as long as the JSON. */
bool cs_value_string(const cs_value *value, const char **string);

/* The index of the value among `choices`, which end with NULL. */
bool cs_value_choice(const cs_value *value, const char *const *choices, int *index);

#endif
