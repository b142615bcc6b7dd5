#include "config/options.h"

#include <stdlib.h>
#include <string.h>

#include "config/rules.h"

_Static_assert(sizeof(cs_log_level) == sizeof(int), "a choice is stored as an int");

static bool add_preset(json_t *presets, const cs_option *option)
{
    if (*option->section && !json_object_get(presets, option->section) &&
        json_object_set_new(presets, option->section, json_object()) != 0)
        return false;
    json_t *section = *option->section ? json_object_get(presets, option->section) : presets;
    return json_object_set_new(section, option->key, json_loads(option->preset, JSON_DECODE_ANY, NULL)) == 0;
}

json_t *cs_options_presets(void)
{
    json_t *presets = json_object();
    for (int i = 0; presets && cs_option_at(i); i++)
        if (!add_preset(presets, cs_option_at(i))) {
            json_decref(presets);
            return NULL;
        }
    return presets;
}

static bool read_seconds(const cs_value *value, int64_t most, double *seconds)
{
    *seconds = json_number_value(value->json);
    if (*seconds > 0 && *seconds <= (double)most)
        return true;
    char wanted[96];
    snprintf(wanted, sizeof wanted, "a number of seconds above 0, up to %lld", (long long)most);
    return cs_value_fail_type(value, wanted);
}

static bool read_option(const cs_option *option, const cs_value *value, cs_config *config)
{
    void *member = (char *)config + option->offset;
    switch (option->type) {
    case CS_OPTION_CHOICE:
        return cs_value_choice(value, option->choices, member);
    case CS_OPTION_INTEGER:
        return cs_value_integer(value, option->least, option->most, member);
    case CS_OPTION_SECONDS:
        return read_seconds(value, option->most, member);
    case CS_OPTION_BOOLEAN:
        return cs_value_boolean(value, member);
    default:
        return option->read(value, config);
    }
}

/* The key that leads to `option` from within `section`, or NULL. */
static const char *key_within(const char *section, const cs_option *option)
{
    if (strcmp(section, option->section) == 0)
        return option->key;
    return *section ? NULL : option->section;
}

/* Tells where a real option belongs if it stands in the wrong object, or is written "section.key". */
static bool fail_key(const cs_value *object, const char *section, const char *key)
{
    const char *last = strrchr(key, '.') ? strrchr(key, '.') + 1 : key;
    const cs_value place = cs_value_key(object, key);
    cs_names valid = {0};
    for (int i = 0; cs_option_at(i); i++) {
        const cs_option *option = cs_option_at(i);
        if (strcmp(last, option->key) == 0 && *option->section)
            return cs_value_fail(&place, "\"%.80s\" is misplaced. Write {\"%s\": {\"%s\": ...}}.", key,
                                 option->section, option->key);
        if (strcmp(key, option->key) == 0)
            return cs_value_fail(&place, "\"%s\" is misplaced. It belongs at the top level.", key);
        if (key_within(section, option))
            cs_names_add(&valid, key_within(section, option));
    }
    return cs_value_fail_name(&place, "key", key, &valid);
}

static bool is_key(const char *section, const char *key)
{
    for (int i = 0; cs_option_at(i); i++) {
        const char *valid = key_within(section, cs_option_at(i));
        if (valid && strcmp(key, valid) == 0)
            return true;
    }
    return false;
}

static bool check_keys(const cs_value *object, const char *section)
{
    if (!json_is_object(object->json))
        return cs_value_fail_type(object, "an object");
    for (void *at = json_object_iter(object->json); at; at = json_object_iter_next(object->json, at))
        if (!is_key(section, json_object_iter_key(at)))
            return fail_key(object, section, json_object_iter_key(at));
    return true;
}

/* Goes in the table's order and looks at keys last, so that a newer format fails on its version. */
bool cs_options_read(const cs_value *root, cs_config *config)
{
    for (int i = 0; cs_option_at(i); i++) {
        const cs_option *option = cs_option_at(i);
        cs_value section = *option->section ? cs_value_member(root, option->section) : *root;
        cs_value value = cs_value_member(&section, option->key);
        if (value.json && !read_option(option, &value, config))
            return false;
        if (*option->section && section.json && !check_keys(&section, option->section))
            return false;
    }
    return check_keys(root, "");
}

void cs_options_free(cs_config *config)
{
    for (int call = 0; call < CS_TUNABLE_COUNT; call++)
        cs_rules_free(&config->algorithms[call]);
    free(config->check.suppress);
    free(config->trace.skip_frames);
}
