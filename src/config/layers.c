#include "config/layers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "config/options.h"
#include "config/syntax.h"

typedef struct {
    char *path; /* NULL for JSON text */
    struct stat status;
    json_t *json;
} layer;

/* From the config that the user named down to the one that extends nothing. */
typedef struct {
    layer layers[CS_CONFIG_MAX_FILES];
    int count;
} chain;

static const char variable[] = "COLLSHIM_CONFIG";

static const char *name_of(const layer *config)
{
    return config->path ? config->path : variable;
}

static bool validate(cs_config_reader *reader, json_t *json)
{
    cs_value root = {.reader = reader, .json = json};
    cs_config scratch = {0};
    bool valid = cs_options_read(&root, &scratch);
    cs_options_free(&scratch);
    return valid;
}

static bool parse(cs_config_reader *reader, layer *config, const char *text, size_t length)
{
    reader->file = name_of(config);
    if (length > CS_CONFIG_MAX_BYTES)
        return cs_config_fail(reader, "a config may hold at most %d bytes", CS_CONFIG_MAX_BYTES);
    config->json = cs_syntax_parse(reader, text, length);
    json_object_del(config->json, "$schema"); /* for editors */
    bool valid = config->json && validate(reader, config->json);
    reader->text = NULL;
    return valid;
}

/* Reads up to one byte more than a config may hold. Returns an errno value. */
static int read_file(layer *config, char *text, size_t *length)
{
    FILE *file = fopen(config->path, "rbe");
    if (!file)
        return errno;
    *length = fread(text, 1, CS_CONFIG_MAX_BYTES + 1, file);
    int error = ferror(file) || fstat(fileno(file), &config->status) != 0 ? errno : 0;
    fclose(file);
    return error;
}

static bool closes_cycle(const chain *configs)
{
    const struct stat *last = &configs->layers[configs->count - 1].status;
    for (int i = 0; i < configs->count - 1; i++) {
        const layer *earlier = &configs->layers[i];
        if (earlier->path && earlier->status.st_dev == last->st_dev && earlier->status.st_ino == last->st_ino)
            return true;
    }
    return false;
}

/* Takes `path`. A file that cannot be had is the fault of the config that extends it. */
static bool add_file(cs_config_reader *reader, chain *configs, char *path)
{
    layer *config = &configs->layers[configs->count++];
    config->path = path;
    char *text = path ? malloc(CS_CONFIG_MAX_BYTES + 1) : NULL;
    if (!text)
        return false;
    size_t length = 0;
    int error = read_file(config, text, &length);
    bool added = false;
    if (error && configs->count == 1) {
        reader->file = path;
        cs_config_fail(reader, "cannot read this config: %s", strerror(error));
    } else if (error) {
        cs_config_fail(reader, "extends: cannot read %s: %s", path, strerror(error));
    } else if (closes_cycle(configs)) {
        cs_config_fail(reader, "extends: a cycle: %s leads back to this file", path);
    } else {
        added = parse(reader, config, text, length);
    }
    free(text);
    return added;
}

/* The path of `name` as seen from the file `origin`, or from the working directory where that is NULL. */
static char *path_from(const char *origin, const char *name)
{
    const char *slash = origin && name[0] != '/' ? strrchr(origin, '/') : NULL;
    if (!slash)
        return strdup(name);
    char *path = NULL;
    return asprintf(&path, "%.*s/%s", (int)(slash - origin), origin, name) < 0 ? NULL : path;
}

static bool load(cs_config_reader *reader, const char *source, chain *configs)
{
    const char *start = source + cs_syntax_mark_length(source, strlen(source));
    bool is_text = start[strspn(start, " \t\r\n")] == '{';
    if (is_text ? !parse(reader, &configs->layers[configs->count++], source, strlen(source))
                : !add_file(reader, configs, strdup(source)))
        return false;
    for (;;) {
        const layer *last = &configs->layers[configs->count - 1];
        const char *base = json_string_value(json_object_get(last->json, "extends"));
        if (!base)
            return true;
        if (configs->count == CS_CONFIG_MAX_FILES)
            return cs_config_fail(reader, "extends: at most %d configs may extend one another",
                                  CS_CONFIG_MAX_FILES);
        if (!add_file(reader, configs, path_from(last->path, base)))
            return false;
    }
}

/* Both are valid configs, or parts of them, which bounds the depth. */
static bool merge(json_t *under, json_t *over)
{
    for (void *at = json_object_iter(over); at; at = json_object_iter_next(over, at)) {
        const char *key = json_object_iter_key(at);
        json_t *member = json_object_iter_value(at);
        json_t *earlier = json_object_get(under, key);
        if (json_is_object(earlier) ? !merge(earlier, member) : json_object_set(under, key, member) != 0)
            return false;
    }
    return true;
}

bool cs_layers_apply(cs_config_reader *reader, const char *source, json_t *merged)
{
    chain configs = {0};
    bool applied = load(reader, source, &configs);
    for (int i = CS_CONFIG_MAX_FILES - 1; i >= 0; i--) { /* unused layers are null, and add nothing */
        json_object_del(configs.layers[i].json, "extends");
        applied = applied && merge(merged, configs.layers[i].json);
        json_decref(configs.layers[i].json);
        free(configs.layers[i].path);
    }
    reader->file = variable;
    return applied;
}
