#include "base/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The length of the UTF-8 character at `text`, or 0. jansson is the judge, since it must accept the result.
 */
static size_t character_length(const char *text)
{
    unsigned char lead = (unsigned char)*text;
    if (lead < 0x80)
        return 1;
    size_t length = strnlen(text, lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
    json_t *character = json_stringn(text, length);
    bool valid = character != NULL;
    json_decref(character);
    return valid ? length : 0;
}

/* Unicode's bidirectional controls, which reorder the text around them, and its two line separators. */
static bool steers_layout(const unsigned char *text)
{
    if (text[0] != 0xe2)
        return text[0] == 0xd8 && text[1] == 0x9c; /* U+061C */
    const int code = 0x2000 | (text[1] & 0x3f) << 6 | (text[2] & 0x3f);
    return code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* Of a whole UTF-8 character. */
static bool is_control(const unsigned char *text)
{
    return text[0] < 0x20 || text[0] == 0x7f || (text[0] == 0xc2 && text[1] < 0xa0) || steers_layout(text);
}

static void escape(FILE *stream, const char *text, bool keep_controls)
{
    while (*text) {
        size_t length = character_length(text);
        if (length && (keep_controls || !is_control((const unsigned char *)text))) {
            fwrite(text, 1, length, stream);
            text += length;
        } else {
            fprintf(stream, "\\x%02x", (unsigned char)*text++);
        }
    }
}

char *cs_text_format(const char *format, va_list arguments)
{
    char *text;
    return vasprintf(&text, format, arguments) < 0 ? NULL : text;
}

void cs_text_print(FILE *stream, const char *text)
{
    escape(stream, text, false);
}

json_t *cs_text_json(const char *text)
{
    char *escaped = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&escaped, &length);
    if (!stream)
        return NULL;
    escape(stream, text, true);
    json_t *string = fclose(stream) == 0 ? json_string(escaped) : NULL;
    free(escaped);
    return string;
}

json_t *cs_text_jsonf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = cs_text_format(format, arguments);
    va_end(arguments);
    if (!text)
        return NULL;
    json_t *string = cs_text_json(text);
    free(text);
    return string;
}
