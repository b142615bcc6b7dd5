#include "config/load.h"

#include <stdlib.h>

#include "config/layers.h"
#include "config/options.h"

char *cs_config_resolve(const char *source, cs_catalogue *catalogue, char **error)
{
    cs_config_reader reader = {.file = "COLLSHIM_CONFIG", .catalogue = catalogue};
    json_t *merged = cs_options_presets();
    char *resolved = NULL;
    if (merged && (!source || !*source || cs_layers_apply(&reader, source, merged)))
        resolved = json_dumps(merged, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(merged);
    if (!resolved)
        cs_config_fail(&reader, "out of memory"); /* unless a fault came first */
    *error = reader.error;
    return resolved;
}

cs_config *cs_config_parse(const char *resolved, cs_catalogue *catalogue)
{
    cs_config *config = calloc(1, sizeof *config);
    if (!config)
        return NULL;
    config->in_force = json_loads(resolved, 0, NULL);
    cs_config_reader reader = {.file = "", .catalogue = catalogue};
    cs_value root = {.reader = &reader, .json = config->in_force};
    if (config->in_force && cs_options_read(&root, config))
        return config;
    free(reader.error);
    cs_config_free(config);
    return NULL;
}

cs_config *cs_config_load(const char *source, cs_catalogue *catalogue, char **error)
{
    char *resolved = cs_config_resolve(source, catalogue, error);
    cs_config *config = resolved ? cs_config_parse(resolved, catalogue) : NULL;
    free(resolved);
    return config;
}

void cs_config_free(cs_config *config)
{
    if (!config)
        return;
    cs_options_free(config);
    json_decref(config->in_force);
    free(config);
}
