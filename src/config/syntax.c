#include "config/syntax.h"

#include <string.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* The length of the first `end` bytes without their trailing white space. */
static size_t trim(const char *text, size_t end)
{
    while (end > 0 && is_one_of(text[end - 1], " \t\r\n"))
        end--;
    return end;
}

static int line_at(const char *text, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

/* Our words for a habit that JSON forbids, or NULL. `last` is the last byte that jansson took. */
static const char *cause_of(const json_error_t *error, char last)
{
    enum json_error_code code = json_error_code(error);
    if (code == json_error_invalid_utf8)
        return "the text is not UTF-8; save it as UTF-8";
    if (code == json_error_null_character || code == json_error_null_byte_in_key)
        return "a string may not hold \\u0000";
    if (strstr(error->text, "near '\""))
        return NULL; /* the fault is in a string, where any byte may stand */
    if (is_one_of(last, "/#"))
        return "JSON allows no comments";
    return last == '\'' ? "JSON strings take double quotes" : NULL;
}

static void explain(cs_reader *reader, const char *text, const json_error_t *error)
{
    if (error->line < 1)
        return; /* jansson ran out of memory */
    size_t last_at = error->position > 0 ? (size_t)error->position - 1 : 0;
    char last = text[last_at];
    size_t before = trim(text, last_at);
    const char *cause = cause_of(error, last);
    if (cause)
        cs_reader_fail(reader, "line %d: %s", error->line, cause);
    else if (json_error_code(error) == json_error_invalid_syntax && is_one_of(last, "]}") && before > 0 &&
             text[before - 1] == ',')
        cs_reader_fail(reader, "line %d: JSON allows no trailing comma before '%c'", line_at(text, before),
                       last);
    else
        cs_reader_fail(reader, "line %d, column %d: %s", error->line, error->column, error->text);
}

static bool is_whole_real(const json_t *json)
{
    double real = json_real_value(json);
    return json_is_real(json) && real > -0x1p63 && real < 0x1p63 && real == (double)(json_int_t)real;
}

static json_t *integer_of(const json_t *real)
{
    return json_integer((json_int_t)json_real_value(real));
}

/* Looks `depth` levels down. False without memory. */
static bool make_integers(json_t *json, int depth)
{
    if (depth == 0)
        return true;
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!make_integers(json_array_get(json, i), depth - 1))
            return false;
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        json_t *member = json_object_iter_value(at);
        if (is_whole_real(member) ? json_object_iter_set_new(json, at, integer_of(member)) != 0
                                  : !make_integers(member, depth - 1))
            return false;
    }
    return true;
}

json_t *cs_syntax_parse(cs_reader *reader, const char *text, size_t length)
{
    enum { DEEPEST_NUMBER = 8 };
    size_t mark = strlen(byte_order_mark);
    if (length >= mark && memcmp(text, byte_order_mark, mark) == 0) {
        text += mark;
        length -= mark;
    }
    if (trim(text, length) == 0) {
        cs_reader_fail(reader, "the file is empty; {} is the config with every default");
        return NULL;
    }
    json_error_t error;
    cs_value root = {reader, json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error), ""};
    if (!root.json)
        explain(reader, text, &error);
    else if (!json_is_object(root.json))
        cs_value_fail_type(&root, "a JSON object");
    else if (make_integers(root.json, DEEPEST_NUMBER))
        return root.json;
    json_decref(root.json);
    return NULL;
}
