/* A config as text for people: one rule a line, and keys in the order that they have. */
#ifndef CS_CLI_TUNE_LAYOUT_H
#define CS_CLI_TUNE_LAYOUT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* False where memory ran out. The stream keeps its own errors. */
bool cs_config_print(FILE *stream, json_t *config);

#endif
