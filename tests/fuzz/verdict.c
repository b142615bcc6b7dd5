#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

void broken(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: required %s\n", file, line, condition);
    abort();
}

void require_plain_text(const char *text, size_t length)
{
    json_t *as_utf8 = json_stringn(text, length);
    REQUIRE(as_utf8);
    json_decref(as_utf8);
    for (const unsigned char *at = (const unsigned char *)text; length > 0; at++, length--) {
        REQUIRE(*at == '\n' || (*at >= ' ' && *at != 0x7f));
        REQUIRE(*at != 0xc2 || at[1] >= 0xa0);
        REQUIRE(*at != 0xe2 || at[1] != 0x80 || at[2] < 0xa8 || at[2] > 0xae);
    }
}
