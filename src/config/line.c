#include "config/line.h"

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

/* A place in a text that is known to be valid JSON. */
typedef struct {
    const char *text;
    size_t length, at;
    size_t entry; /* where the member or item that is being read starts */
} cursor;

int cs_line_at(const char *text, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

static void skip_separators(cursor *place)
{
    while (place->at < place->length && strchr(" \t\r\n,:", place->text[place->at]))
        place->at++;
}

/* The next key or value, which the caller releases. NULL at the end of its object or list. */
static json_t *take(cursor *place)
{
    json_error_t end;
    json_t *json = json_loadb(place->text + place->at, place->length - place->at,
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &end);
    place->at += json ? (size_t)end.position : 0;
    skip_separators(place);
    return json;
}

static bool take_key(cursor *place, const char *wanted)
{
    json_t *key = take(place);
    bool is_wanted = json_is_string(key) && strcmp(json_string_value(key), wanted) == 0;
    json_decref(key);
    return is_wanted;
}

static bool seek(cursor *place, const cs_json_position *position)
{
    if (position->parent && !seek(place, position->parent))
        return false;
    place->at += position->parent != NULL; /* the parent's bracket */
    skip_separators(place);
    for (size_t index = 0;; index++) {
        place->entry = place->at;
        if (position->key ? take_key(place, position->key) : index == position->index)
            return true;
        json_t *skipped = take(place);
        if (!skipped)
            return false;
        json_decref(skipped);
    }
}

int cs_line_of(const char *text, size_t length, const cs_json_position *position)
{
    cursor place = {.text = text, .length = length};
    return place.text && seek(&place, position) ? cs_line_at(place.text, place.entry) : 0;
}
