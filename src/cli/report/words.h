/* Figures as people read them. */
#ifndef CS_CLI_REPORT_WORDS_H
#define CS_CLI_REPORT_WORDS_H

#include <jansson.h>

typedef struct {
    char text[64];
} cs_words;

/* "1.25 ms" */
cs_words cs_in_seconds(double seconds);

/* "3.50 MiB" */
cs_words cs_in_bytes(double bytes);

/* "1 call", "2 calls" */
cs_words cs_counted(json_int_t count, const char *noun);

#endif
