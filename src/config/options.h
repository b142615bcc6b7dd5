/* The one table of options. Defaults, validation, help and the config in force all follow from it. */
#ifndef CS_CONFIG_OPTIONS_H
#define CS_CONFIG_OPTIONS_H

#include "config/value.h"

typedef enum {
    CS_OPTION_CHOICE,  /* an enum whose constants are in the order of `choices` */
    CS_OPTION_INTEGER, /* an int64_t from `least` to `most` */
    CS_OPTION_SECONDS, /* a double above 0, up to `most` */
    CS_OPTION_BOOLEAN, /* a bool */
    CS_OPTION_CUSTOM,  /* whatever `read` makes of it */
} cs_option_type;

typedef struct {
    const char *section; /* "" at the top level */
    const char *key;
    cs_option_type type;
    size_t offset; /* of its member in cs_config */
    const char *const *choices;
    int64_t least, most;
    bool (*read)(const cs_value *value, cs_config *config);
    const char *form;   /* what a custom option takes, in words */
    const char *preset; /* the default, as JSON text */
    const char *help;
} cs_option;

/* Row `index`, or NULL past the end. */
const cs_option *cs_option_at(int index);

/* A new JSON object with every option at its default. NULL without memory. */
json_t *cs_options_presets(void);

/* Validates a config's JSON and stores the options that it names in `config`, which starts zeroed. Strings
 * point into the JSON. Even after a fault, `config` may hold memory for cs_options_free. */
bool cs_options_read(const cs_value *root, cs_config *config);
void cs_options_free(cs_config *config);

#endif
