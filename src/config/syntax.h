/* From a config's text to JSON. */
#ifndef CS_CONFIG_SYNTAX_H
#define CS_CONFIG_SYNTAX_H

#include "config/value.h"

/* The length of the UTF-8 byte-order mark that `text` starts with, or 0. */
size_t cs_syntax_mark_length(const char *text, size_t length);

/* The JSON object in `text`, after any UTF-8 byte-order mark, with whole numbers such as 1e6 and 4.0 made
 * integers. It becomes the reader's text. On a fault returns NULL and leaves the line and the cause in the
 * reader. */
json_t *cs_syntax_parse(cs_config_reader *reader, const char *text, size_t length);

#endif
