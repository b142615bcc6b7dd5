#include "config/value.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static CS_PRINTF(4, 0) void record(cs_config_reader *reader, int line, const char *path, const char *format,
                                   va_list arguments)
{
    char *cause = reader->error ? NULL : cs_text_format(format, arguments);
    if (!cause)
        return;
    size_t length = 0;
    FILE *stream = open_memstream(&reader->error, &length);
    if (stream) {
        cs_text_print(stream, reader->file);
        if (line)
            fprintf(stream, ": line %d", line);
        fputs(*path ? ": " : "", stream);
        cs_text_print(stream, path);
        fputs(": ", stream);
        cs_text_print(stream, cause);
        fclose(stream);
    }
    free(cause);
}

bool cs_config_fail(cs_config_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(reader, 0, "", format, arguments);
    va_end(arguments);
    return false;
}

bool cs_value_fail(const cs_value *value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(value->reader, cs_line_of(value->reader->text, value->reader->length, &value->position),
           value->path, format, arguments);
    va_end(arguments);
    return false;
}

cs_value cs_value_key(const cs_value *object, const char *key)
{
    cs_value place = *object;
    place.position = (cs_json_position){.parent = &object->position, .key = key};
    return place;
}

cs_value cs_value_member(const cs_value *object, const char *key)
{
    cs_value member = cs_value_key(object, key);
    size_t used = strlen(member.path);
    snprintf(member.path + used, sizeof member.path - used, "%s%s", used ? "." : "", key);
    member.json = json_object_get(object->json, key);
    return member;
}

cs_value cs_value_item(const cs_value *array, size_t index)
{
    cs_value item = cs_value_key(array, NULL);
    item.position.index = index;
    size_t used = strlen(item.path);
    snprintf(item.path + used, sizeof item.path - used, "[%zu]", index);
    item.json = json_array_get(array->json, index);
    return item;
}

bool cs_value_fail_type(const cs_value *value, const char *wanted)
{
    if (json_is_object(value->json) || json_is_array(value->json))
        return cs_value_fail(value, "must be %s, not %s", wanted,
                             json_is_array(value->json) ? "a list" : "an object");
    if (json_is_string(value->json))
        return cs_value_fail(value, "must be %s, not the string \"%.80s\"", wanted,
                             json_string_value(value->json));
    char text[64] = "";
    json_dumpb(value->json, text, sizeof text - 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return cs_value_fail(value, "must be %s, not %s", wanted, text);
}

bool cs_value_fail_name(const cs_value *value, const char *noun, const char *typed, const cs_names *valid)
{
    char *advice = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&advice, &length);
    if (!stream)
        return false;
    cs_names_suggest(stream, valid, typed);
    if (fclose(stream) == 0 && advice)
        cs_value_fail(value, "unknown %s \"%.80s\". %s", noun, typed, advice);
    free(advice);
    return false;
}

bool cs_value_keys(const cs_value *value, const char *noun, const cs_names *valid)
{
    for (void *at = json_object_iter(value->json); at; at = json_object_iter_next(value->json, at))
        if (!cs_names_has(valid, json_object_iter_key(at))) {
            cs_value place = cs_value_key(value, json_object_iter_key(at));
            return cs_value_fail_name(&place, noun, place.position.key, valid);
        }
    return true;
}

bool cs_value_integer(const cs_value *value, int64_t least, int64_t most, int64_t *integer)
{
    *integer = json_integer_value(value->json);
    if (json_is_integer(value->json) && least <= *integer && *integer <= most)
        return true;
    char wanted[96];
    if (most == INT64_MAX && json_number_value(value->json) < (double)INT64_MAX)
        snprintf(wanted, sizeof wanted, "a whole number from %" PRId64 " up", least);
    else
        snprintf(wanted, sizeof wanted, "a whole number from %" PRId64 " to %" PRId64, least, most);
    return cs_value_fail_type(value, wanted);
}

bool cs_value_boolean(const cs_value *value, bool *boolean)
{
    *boolean = json_is_true(value->json);
    return json_is_boolean(value->json) || cs_value_fail_type(value, "true or false");
}

bool cs_value_string(const cs_value *value, const char **string)
{
    *string = json_string_value(value->json);
    if (!*string)
        return cs_value_fail_type(value, "a string");
    return **string || cs_value_fail(value, "must not be empty");
}

bool cs_value_choice(const cs_value *value, const char *const *choices, int *index)
{
    const char *typed = json_string_value(value->json);
    cs_names valid = {0};
    char wanted[256] = "one of";
    for (*index = 0; choices[*index]; ++*index) {
        if (typed && strcmp(typed, choices[*index]) == 0)
            return true;
        cs_names_add(&valid, choices[*index]);
        size_t used = strlen(wanted);
        snprintf(wanted + used, sizeof wanted - used, "%s \"%s\"", *index ? "," : "", choices[*index]);
    }
    return typed ? cs_value_fail_name(value, "value", typed, &valid) : cs_value_fail_type(value, wanted);
}
