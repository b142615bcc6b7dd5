/* Loading a config: world rank 0 resolves it to one text, which every rank then parses. */
#ifndef CS_CONFIG_LOAD_H
#define CS_CONFIG_LOAD_H

#include "config/config.h"

/* `source` is the value of COLLSHIM_CONFIG: a path, JSON text, or NULL or "" for the defaults. Follows
 * `extends`, validates, and returns one JSON text that needs no file. On a fault returns NULL and sets *error
 * to a message, safe for a terminal, with the file, the line or key, and the nearest valid name. The caller
 * frees either. Without memory, *error may be NULL too. */
char *cs_config_resolve(const char *source, cs_catalogue *catalogue, char **error);

/* Parses a text from cs_config_resolve. NULL without memory. */
cs_config *cs_config_parse(const char *resolved, cs_catalogue *catalogue);
/* Both in one, for a process that reads the config for itself. */
cs_config *cs_config_load(const char *source, cs_catalogue *catalogue, char **error);

void cs_config_free(cs_config *config);

#endif
