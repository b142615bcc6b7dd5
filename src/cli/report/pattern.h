/* Parsing a trace's lines quickly. jansson is too slow for each of a million lines, but they
 * differ in little but their numbers and ids. So those are cut out, and what remains is parsed once. */
#ifndef CS_CLI_REPORT_PATTERN_H
#define CS_CLI_REPORT_PATTERN_H

#include <jansson.h>
#include <stdbool.h>

enum { CS_MAX_SLOTS = 100, CS_MAX_LINE_BYTES = 1024 * 1024 };

typedef struct {
    const char *start, *end; /* in the line */
    double number;
} cs_slot;

typedef struct {
    /* The line's JSON, with the index of a slot in place of each number and of each id that is a value. */
    const json_t *json;
    cs_slot slots[CS_MAX_SLOTS];
} cs_line_pattern;

/* `line` has at most CS_MAX_LINE_BYTES. False where it is no JSON object, or needs more slots than there
 * are. The pattern holds until the next call. */
bool cs_line_pattern_parse(cs_line_pattern *pattern, const char *line);

/* The slot under `key` in `object`, a part of the pattern's JSON. An empty one where there is none. */
const cs_slot *cs_line_pattern_slot(const cs_line_pattern *pattern, const json_t *object, const char *key);

#endif
