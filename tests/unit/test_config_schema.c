/* share/config.schema.json must say what the option table says. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "config/options.h"

static int load_schema(void **schema)
{
    *schema = json_load_file(CS_SOURCE_DIR "/share/config.schema.json", JSON_REJECT_DUPLICATES, NULL);
    return *schema ? 0 : -1;
}

static int free_schema(void **schema)
{
    json_decref(*schema);
    return 0;
}

static json_t *property(const json_t *schema, const char *key)
{
    return json_object_get(json_object_get(schema, "properties"), key);
}

/* Takes `expected`. */
static void assert_says(const json_t *entry, const char *name, const char *keyword, json_t *expected)
{
    if (!json_equal(json_object_get(entry, keyword), expected))
        fail_msg("%s needs \"%s\": %s", name, keyword, json_dumps(expected, JSON_ENCODE_ANY));
    json_decref(expected);
}

static json_t *list_of(const char *const *names)
{
    json_t *list = json_array();
    for (; *names; names++)
        json_array_append_new(list, json_string(*names));
    return list;
}

static void assert_describes(const json_t *entry, const cs_option *option)
{
    assert_says(entry, option->key, "description", json_string(option->help));
    assert_says(entry, option->key, "default", json_loads(option->preset, JSON_DECODE_ANY, NULL));
    if (option->type == CS_OPTION_CHOICE)
        assert_says(entry, option->key, "enum", list_of(option->choices));
    if (option->type == CS_OPTION_BOOLEAN)
        assert_says(entry, option->key, "type", json_string("boolean"));
    if (option->type == CS_OPTION_INTEGER || option->type == CS_OPTION_SECONDS) {
        bool whole = option->type == CS_OPTION_INTEGER;
        assert_says(entry, option->key, "type", json_string(whole ? "integer" : "number"));
        assert_says(entry, option->key, whole ? "minimum" : "exclusiveMinimum", json_integer(option->least));
        assert_says(entry, option->key, "maximum", json_integer(option->most));
    }
}

static void has_every_option(void **schema)
{
    for (int i = 0; cs_option_at(i); i++) {
        const cs_option *option = cs_option_at(i);
        const json_t *section = *option->section ? property(*schema, option->section) : *schema;
        assert_says(section, option->section, "additionalProperties", json_false());
        assert_describes(property(section, option->key), option);
    }
}

static size_t count_leaves(const json_t *schema)
{
    json_t *properties = json_object_get(schema, "properties");
    size_t count = properties ? 0 : 1;
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at))
        count += count_leaves(json_object_iter_value(at));
    return count;
}

static void has_no_other_option(void **schema)
{
    int options = 0;
    while (cs_option_at(options))
        options++;
    assert_non_null(property(*schema, "$schema"));
    assert_int_equal(count_leaves(*schema), options + 1);
}

static void has_every_call(void **schema)
{
    const char *keys[CS_TUNABLE_COUNT + 2] = {[CS_TUNABLE_COUNT] = "default"};
    for (cs_tunable call = 0; call < CS_TUNABLE_COUNT; call++)
        keys[call] = cs_tunable_name(call);
    assert_says(json_object_get(property(*schema, "algorithms"), "propertyNames"), "algorithms", "enum",
                list_of(keys));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_every_option),
        cmocka_unit_test(has_no_other_option),
        cmocka_unit_test(has_every_call),
    };
    return cmocka_run_group_tests(tests, load_schema, free_schema);
}
