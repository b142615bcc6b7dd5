/* Names that come from the program (communicators, files, symbols) may hold any bytes. They stay text. */
#ifndef CS_BASE_TEXT_H
#define CS_BASE_TEXT_H

#include <jansson.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define CS_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* To be freed; NULL without memory. */
char *cs_text_format(const char *format, va_list arguments) CS_PRINTF(1, 0);

/* The ending of a noun that counts so many. */
static inline const char *cs_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* Writes `text` for a terminal: UTF-8 as it is; control characters, the bidirectional ones too, and other
 * bytes as \xNN. */
void cs_text_print(FILE *stream, const char *text);

/* A JSON string of `text`, in which bytes that are not UTF-8 read \xNN. NULL without memory. */
json_t *cs_text_json(const char *text);

/* cs_text_json of a formatted text. */
json_t *cs_text_jsonf(const char *format, ...) CS_PRINTF(1, 2);

/* As snprintf with "%s", which takes ten times as long. */
static inline void cs_text_copy(char *to, size_t capacity, const char *text)
{
    *(char *)mempcpy(to, text, strnlen(text, capacity - 1)) = '\0';
}

#endif
