#include "cli/report/pattern.h"

#include <string.h>

#include "base/number.h"

enum { ID_DIGITS = 16, MOST_DIGITS = 20, MOST_KEPT_BYTES = 2 * CS_MIB };

static const char digits[] = "0123456789abcdef";

static json_t *parsed; /* by the text of the pattern */
static size_t kept_bytes;

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* As traces write them: no exponent. Returns its end, or NULL. */
static const char *read_number(const char *at, double *number)
{
    const bool is_negative = *at == '-';
    const char *first = at += is_negative;
    double value = 0, scale = 1;
    while (is_digit(*at))
        value = value * 10 + (*at++ - '0');
    if (at == first || at - first > MOST_DIGITS || (*first == '0' && at - first > 1))
        return NULL;
    if (*at == '.' && is_digit(at[1])) {
        for (first = ++at; is_digit(*at); at++) {
            if (at - first < MOST_DIGITS) {
                value = value * 10 + (*at - '0');
                scale *= 10;
            }
        }
    }
    *number = (is_negative ? -value : value) / scale;
    return *at == '.' || *at == 'e' || *at == 'E' || *at == '-' ? NULL : at;
}

static bool is_id(const char *start, const char *end)
{
    return end - start == ID_DIGITS + 2 && strspn(start + 1, digits) == ID_DIGITS &&
           end[strspn(end, " ")] != ':';
}

/* Past the closing quote, or NULL. */
static const char *end_of_string(const char *at)
{
    for (at++; *at != '"'; at++)
        if (!*at || (*at == '\\' && !*++at))
            return NULL;
    return at + 1;
}

static char *put_index(char *out, int index)
{
    *out++ = ' ';
    if (index >= 10)
        *out++ = digits[index / 10];
    *out++ = digits[index % 10];
    return out;
}

static bool cut_out_slots(cs_line_pattern *pattern, const char *at, char *out)
{
    for (int count = 0; *at;) {
        if (*at != '"' && *at != '-' && !is_digit(*at)) {
            *out++ = *at++;
            continue;
        }
        cs_slot slot = {.start = at};
        slot.end = *at == '"' ? end_of_string(at) : read_number(at, &slot.number);
        if (!slot.end || count == CS_MAX_SLOTS)
            return false;
        if (*at == '"' && !is_id(at, slot.end)) {
            out = mempcpy(out, at, (size_t)(slot.end - at));
        } else {
            out = put_index(out, count);
            pattern->slots[count++] = slot;
        }
        at = slot.end;
    }
    *out = '\0';
    return true;
}

bool cs_line_pattern_parse(cs_line_pattern *pattern, const char *line)
{
    static char text[CS_MAX_LINE_BYTES + 2 * CS_MAX_SLOTS + 1];
    if (!cut_out_slots(pattern, line, text))
        return false;
    pattern->json = json_object_get(parsed, text);
    if (pattern->json)
        return true;
    if (!parsed || kept_bytes > MOST_KEPT_BYTES) {
        json_decref(parsed);
        parsed = json_object();
        kept_bytes = 0;
    }
    json_t *json = json_loads(text, 0, NULL);
    if (!json_is_object(json)) {
        json_decref(json);
        return false;
    }
    kept_bytes += strlen(text);
    json_object_set_new_nocheck(parsed, text, json);
    pattern->json = json;
    return true;
}

const cs_slot *cs_line_pattern_slot(const cs_line_pattern *pattern, const json_t *object, const char *key)
{
    static const cs_slot empty;
    const json_t *index = json_object_get(object, key);
    return json_is_integer(index) ? &pattern->slots[json_integer_value(index)] : &empty;
}
