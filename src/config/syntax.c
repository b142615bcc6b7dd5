#include "config/syntax.h"

#include <string.h>

#include "config/line.h"

size_t cs_syntax_mark_length(const char *text, size_t length)
{
    static const char mark[] = "\xef\xbb\xbf";
    return length >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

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

/* Our words for a common mistake in JSON, or NULL. `last` is the last byte that jansson took. */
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
    if (last == '`')
        return "JSON allows no backticks, such as those of a Markdown fence";
    if (code == json_error_invalid_syntax && (unsigned char)last >= 0x80)
        return "outside strings JSON allows only ASCII; is there a curly quote or a no-break space?";
    return last == '\'' ? "JSON strings take double quotes" : NULL;
}

/* For True, NaN, or a text whose quotes a shell has removed. */
static const char *hint_on_word(const json_error_t *error, char last)
{
    const bool is_letter = (last >= 'a' && last <= 'z') || (last >= 'A' && last <= 'Z');
    return is_letter && json_error_code(error) == json_error_invalid_syntax &&
                   !strstr(error->text, "near '\"")
               ? ". Keys and text take double quotes; the only bare words are true, false and null."
               : "";
}

static void explain(cs_config_reader *reader, const char *text, const json_error_t *error)
{
    if (error->line < 1)
        return; /* jansson ran out of memory */
    size_t last_at = error->position > 0 ? (size_t)error->position - 1 : 0;
    char last = text[last_at];
    size_t before = trim(text, last_at);
    const char *cause = cause_of(error, last);
    if (cause)
        cs_config_fail(reader, "line %d: %s", error->line, cause);
    else if (json_error_code(error) == json_error_invalid_syntax && is_one_of(last, "]}") && before > 0 &&
             text[before - 1] == ',')
        cs_config_fail(reader, "line %d: JSON allows no trailing comma before '%c'", cs_line_at(text, before),
                       last);
    else
        cs_config_fail(reader, "line %d, column %d: %s%s", error->line, error->column, error->text,
                       hint_on_word(error, last));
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

json_t *cs_syntax_parse(cs_config_reader *reader, const char *text, size_t length)
{
    enum { DEEPEST_NUMBER = 8 };
    const size_t mark = cs_syntax_mark_length(text, length);
    text += mark;
    length -= mark;
    reader->text = text;
    reader->length = length;
    if (trim(text, length) == 0) {
        cs_config_fail(reader, "the file is empty; {} is the config with every default");
        return NULL;
    }
    json_error_t error;
    cs_value root = {.reader = reader,
                     .json = json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error)};
    if (!root.json)
        explain(reader, text, &error);
    else if (!json_is_object(root.json))
        cs_value_fail_type(&root, "a JSON object");
    else if (make_integers(root.json, DEEPEST_NUMBER))
        return root.json;
    json_decref(root.json);
    return NULL;
}
