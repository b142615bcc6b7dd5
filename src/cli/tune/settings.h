/* The command line of `collshim tune`. */
#ifndef CS_CLI_TUNE_SETTINGS_H
#define CS_CLI_TUNE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *output;
    const char *from, *io_directory; /* or NULL */
    unsigned calls;                  /* bit n: cs_tunable n */
    double seconds;
    int64_t memory_bytes;
    bool help;
} cs_tune_settings;

/* Returns 0, or the exit status after printing what is wrong. */
int cs_tune_settings_read(cs_tune_settings *settings, int argc, char **argv);

#endif
