#include "cli/tune/layout.h"

#include <stdlib.h>

enum { ONE_LINE_DEPTH = 3, USUAL_DIGITS = 15, ALL_DIGITS = 17 };

/* A real keeps its value, and 0.1 does not become 0.10000000000000001. */
static bool print_on_one_line(FILE *stream, const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(USUAL_DIGITS));
    json_t *again = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    const size_t digits =
        json_equal(again, value) ? JSON_REAL_PRECISION(USUAL_DIGITS) : JSON_REAL_PRECISION(ALL_DIGITS);
    json_decref(again);
    free(text);
    return json_dumpf(value, stream, JSON_ENCODE_ANY | digits) == 0;
}

static bool print_value(FILE *stream, json_t *value, int depth);

static bool print_member(FILE *stream, const char *key, json_t *value, int depth)
{
    json_t *name = json_string(key);
    const bool printed = print_on_one_line(stream, name) && fputs(": ", stream) >= 0;
    json_decref(name);
    return printed && print_value(stream, value, depth);
}

static bool print_value(FILE *stream, json_t *value, int depth)
{
    const size_t count = json_object_size(value) + json_array_size(value);
    if (depth == ONE_LINE_DEPTH || count == 0 || json_is_string(json_array_get(value, 0)))
        return print_on_one_line(stream, value);
    const char *brackets = json_is_object(value) ? "{}" : "[]";
    void *member = json_object_iter(value);
    for (size_t i = 0; i < count; i++, member = json_object_iter_next(value, member)) {
        fprintf(stream, "%c\n%*s", i == 0 ? brackets[0] : ',', 2 * depth + 2, "");
        if (member ? !print_member(stream, json_object_iter_key(member), json_object_iter_value(member),
                                   depth + 1)
                   : !print_value(stream, json_array_get(value, i), depth + 1))
            return false;
    }
    fprintf(stream, "\n%*s%c", 2 * depth, "", brackets[1]);
    return true;
}

bool cs_config_print(FILE *stream, json_t *config)
{
    return print_value(stream, config, 0) && fputc('\n', stream) != EOF;
}
