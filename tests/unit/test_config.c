/* The config reader, against a catalogue of its own. Files are written to the working directory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <locale.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/layers.h"

#include "config/load.h"

enum { RING, TREE_OF_SCATTERS, TREE_OF_REDUCTIONS };

static const cs_offer *catalogue(int index)
{
    static const cs_offer offers[] = {
        {"ring", 1U << CS_TUNE_ALLTOALL | 1U << CS_TUNE_ALLTOALLV, "", {{"window", 1, 64, 8, ""}}},
        {"tree", 1U << CS_TUNE_SCATTER, "", {{"radix", 2, 16, 4, ""}}},
        {"tree", 1U << CS_TUNE_REDUCE_SCATTER, "", {{"chunk", 1, 100, 50, ""}, {"radix", 2, 8, 2, ""}}},
    };
    return (size_t)index < CS_LENGTH(offers) ? &offers[index] : NULL;
}

/* The tests write ` for ", to keep their JSON readable. The result lasts until the next call. */
static const char *quoted(const char *text)
{
    static char result[1024];
    snprintf(result, sizeof result, "%s", text);
    for (char *at = strchr(result, '`'); at; at = strchr(at, '`'))
        *at = '"';
    return result;
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(quoted(text), file);
    assert_int_equal(fclose(file), 0);
}

static cs_config *load(const char *source)
{
    char *error = NULL;
    char *resolved = cs_config_resolve(source ? quoted(source) : NULL, catalogue, &error);
    assert_string_equal(error ? error : "", "");
    cs_config *config = cs_config_parse(resolved, catalogue);
    assert_non_null(config);
    free(resolved);
    return config;
}

/* The message must begin with `expected`. */
static void assert_refused(const char *source, const char *expected)
{
    char *error = NULL;
    assert_null(cs_config_resolve(quoted(source), catalogue, &error));
    assert_non_null(error);
    if (strncmp(error, quoted(expected), strlen(expected)) != 0)
        assert_string_equal(error, quoted(expected));
    free(error);
}

static void assert_rule(const cs_rules *rules, int index, int use, const char *origin)
{
    assert_in_range(index, 0, rules->count - 1);
    assert_int_equal(rules->rules[index].use, use);
    assert_string_equal(rules->rules[index].origin, origin);
}

static void defaults(void **state)
{
    (void)state;
    const char *const sources[] = {NULL, "", "{}", " \n{`extends`: null, `$schema`: `config.schema.json`}"};
    for (size_t i = 0; i < CS_LENGTH(sources); i++) {
        cs_config *config = load(sources[i]);
        assert_int_equal(config->log, CS_LOG_ALL);
        assert_int_equal(config->check.calls, CS_CHECK_ALL);
        assert_int_equal(config->check.on_error, CS_ON_ERROR_ABORT);
        assert_int_equal(config->check.exit_status, 86);
        assert_true(config->check.stall_seconds == 300);
        assert_int_equal(config->check.on_stall, CS_ON_STALL_WARN);
        assert_false(config->check.results);
        assert_int_equal(config->check.suppress_count, 0);
        assert_int_equal(config->trace.level, CS_TRACE_EVENTS);
        assert_int_equal(config->trace.max_bytes, 64 * CS_MIB);
        assert_int_equal(config->trace.max_ranks, 256);
        assert_int_equal(config->trace.skip_frame_count, 5);
        assert_int_equal(config->transport.shared_memory_bytes, 32 * CS_MIB);
        assert_int_equal(config->transport.pretend_nodes, 1);
        assert_int_equal(config->transport.pretend_placement, CS_PLACE_BLOCK);
        for (int call = 0; call < CS_TUNABLE_COUNT; call++) {
            assert_int_equal(config->algorithms[call].count, 1);
            assert_rule(&config->algorithms[call], 0, CS_USE_AUTO, "defaults");
            assert_true(cs_rule_fits(config->algorithms[call].rules, 0, 1, 1, false));
            assert_true(cs_rule_fits(config->algorithms[call].rules, INT64_MAX, INT32_MAX, INT32_MAX, true));
        }
        cs_config_free(config);
    }
}

static void every_option_reaches_its_member(void **state)
{
    (void)state;
    cs_config *config = load(
        "{`transport`: {`pretend_placement`: `round_robin`, `pretend_nodes`: 4.0, `shared_memory_bytes`: 0},"
        " `trace`: {`level`: `summary`, `max_bytes`: 1e10, `max_ranks`: 7, `skip_frames`: [`libx*`]},"
        " `check`: {`calls`: `own`, `on_error`: `raise`, `exit_status`: 3, `stall_seconds`: 0.1,"
        "           `on_stall`: `abort`, `results`: true, `severity`: {`stall`: `error`, `type-alias`: "
        "`off`},"
        "           `suppress`: [{`code`: `in-place-*`}, {`frame`: `solve_*`}]},"
        " `log`: `findings`, `version`: 1.0}");
    assert_int_equal(config->log, CS_LOG_FINDINGS);
    assert_int_equal(config->check.calls, CS_CHECK_OWN);
    assert_int_equal(config->check.on_error, CS_ON_ERROR_RAISE);
    assert_int_equal(config->check.exit_status, 3);
    assert_true(config->check.stall_seconds == 0.1);
    assert_int_equal(config->check.on_stall, CS_ON_STALL_ABORT);
    assert_true(config->check.results);
    for (int code = 0; code < CS_CODE_COUNT; code++)
        assert_int_equal(config->check.has_severity[code],
                         code == CS_CODE_STALL || code == CS_CODE_TYPE_ALIAS);
    assert_int_equal(config->check.severity[CS_CODE_STALL], CS_SEVERITY_ERROR);
    assert_int_equal(config->check.severity[CS_CODE_TYPE_ALIAS], CS_SEVERITY_OFF);
    assert_int_equal(config->check.suppress_count, 2);
    assert_string_equal(config->check.suppress[0].code, "in-place-*");
    assert_string_equal(config->check.suppress[0].frame, "*");
    assert_string_equal(config->check.suppress[1].code, "*");
    assert_string_equal(config->check.suppress[1].frame, "solve_*");
    assert_int_equal(config->trace.level, CS_TRACE_SUMMARY);
    assert_int_equal(config->trace.max_bytes, 10000000000);
    assert_int_equal(config->trace.max_ranks, 7);
    assert_int_equal(config->trace.skip_frame_count, 1);
    assert_string_equal(config->trace.skip_frames[0], "libx*");
    assert_int_equal(config->transport.shared_memory_bytes, 0);
    assert_int_equal(config->transport.pretend_nodes, 4);
    assert_int_equal(config->transport.pretend_placement, CS_PLACE_ROUND_ROBIN);
    cs_config_free(config);
}

static void conditions_bound_a_rule(void **state)
{
    (void)state;
    cs_config *config = load("{`algorithms`: {`alltoallv`: [{`min_block_bytes`: 8, `max_block_bytes`: 1e3,"
                             " `min_ranks`: 4, `max_ranks`: 6, `min_nodes`: 2, `max_nodes`: 3,"
                             " `in_place`: false, `use`: `ring`, `window`: 2}]}}");
    const cs_rule *rule = config->algorithms[CS_TUNE_ALLTOALLV].rules;
    assert_int_equal(rule->parameters[0], 2);
    assert_true(cs_rule_fits(rule, 8, 4, 2, false));
    assert_true(cs_rule_fits(rule, 1000, 6, 3, false));
    assert_false(cs_rule_fits(rule, 7, 4, 2, false));
    assert_false(cs_rule_fits(rule, 1001, 4, 2, false));
    assert_false(cs_rule_fits(rule, 8, 3, 2, false));
    assert_false(cs_rule_fits(rule, 8, 7, 2, false));
    assert_false(cs_rule_fits(rule, 8, 4, 1, false));
    assert_false(cs_rule_fits(rule, 8, 4, 4, false));
    assert_false(cs_rule_fits(rule, 8, 4, 2, true));
    cs_config_free(config);
}

static void default_rules_follow_own_ones_where_they_serve(void **state)
{
    (void)state;
    cs_config *config = load("{`algorithms`: {`default`: [{`use`: `tree`, `radix`: 3}, {`use`: `library`}],"
                             " `alltoall`: `ring`, `scatter`: [{`use`: `auto`, `max_ranks`: 2}]}}");
    const cs_rules *alltoall = &config->algorithms[CS_TUNE_ALLTOALL];
    assert_int_equal(alltoall->count, 3);
    assert_rule(alltoall, 0, RING, "algorithms.alltoall");
    assert_int_equal(alltoall->rules[0].parameters[0], 8);
    assert_rule(alltoall, 1, CS_USE_LIBRARY, "algorithms.default[1]");
    assert_rule(alltoall, 2, CS_USE_AUTO, "defaults");
    const cs_rules *scatter = &config->algorithms[CS_TUNE_SCATTER];
    assert_rule(scatter, 0, CS_USE_AUTO, "algorithms.scatter[0]");
    assert_rule(scatter, 1, TREE_OF_SCATTERS, "algorithms.default[0]");
    assert_int_equal(scatter->rules[1].parameters[0], 3);
    const cs_rules *reduce = &config->algorithms[CS_TUNE_REDUCE_SCATTER];
    assert_rule(reduce, 0, TREE_OF_REDUCTIONS, "algorithms.default[0]");
    assert_int_equal(reduce->rules[0].parameters[0], 50);
    assert_int_equal(reduce->rules[0].parameters[1], 3);
    cs_config_free(config);
}

/* The data file has pairs of lines: a config, with | for a line break, and the start of its message. */
static void faults_name_their_place_and_cause(void **state)
{
    (void)state;
    FILE *cases = fopen(CS_SOURCE_DIR "/tests/unit/test_config_faults.txt", "r");
    assert_non_null(cases);
    char text[512];
    char message[512];
    int count = 0;
    for (; fscanf(cases, " %511[^\n] -> %511[^\n]", text, message) == 2; count++) {
        for (char *bar = strchr(text, '|'); bar; bar = strchr(bar, '|'))
            *bar = '\n';
        write_file("c.json", text);
        assert_refused("c.json", message);
    }
    assert_true(feof(cases) && count > 0);
    fclose(cases);
}

static void files_read_the_same_as_windows_saves_them(void **state)
{
    (void)state;
    write_file("c.json", "\xef\xbb\xbf{\r\n\t`log`: `none`\r\n}\r\n");
    cs_config *config = load("c.json");
    assert_int_equal(config->log, CS_LOG_NONE);
    cs_config_free(config);
    write_file("c.json", "\xef\xbb\xbf{\r\n\t`log`: `none`,\r\n}\r\n");
    assert_refused("c.json", "c.json: line 2: JSON allows no trailing comma");
    assert_refused("\xef\xbb\xbf{\r\n\t`log`: 0\r\n}", "COLLSHIM_CONFIG: line 2: log: must be one of");
    write_file("c.json", "{\r\n`extends`: `caf\xe9.json`}");
    assert_refused("c.json", "c.json: line 2: the text is not UTF-8");
}

static void the_order_of_keys_means_nothing(void **state)
{
    (void)state;
    cs_config *one = load(
        "{`log`: `none`, `algorithms`: {`scatter`: [{`use`: `tree`, `radix`: 3}], `default`: `library`}}");
    cs_config *other = load(
        "{`algorithms`: {`default`: `library`, `scatter`: [{`radix`: 3, `use`: `tree`}]}, `log`: `none`}");
    assert_true(json_equal(one->in_force, other->in_force));
    const cs_rules *scatter = &other->algorithms[CS_TUNE_SCATTER];
    assert_rule(scatter, 0, TREE_OF_SCATTERS, "algorithms.scatter[0]");
    assert_int_equal(scatter->rules[0].parameters[0], 3);
    assert_rule(scatter, 1, CS_USE_LIBRARY, "algorithms.default");
    cs_config_free(one);
    cs_config_free(other);
    assert_refused("{`novel`: 1, `log`: 1, `version`: 2}",
                   "COLLSHIM_CONFIG: line 1: version: version 2 needs");
}

static void unusable_sources(void **state)
{
    (void)state;
    assert_refused("absent.json", "absent.json: cannot read this config: No such file or directory");
    assert_refused(".", ".: cannot read this config: Is a directory");
    assert_refused("\x1b[2J\xff", "\\x1b[2J\\xff: cannot read");
    assert_refused("{`log`: 1", "COLLSHIM_CONFIG: line 1, column 9: '}' expected near end of file");
    write_file("c.json", "\xff\xfe{");
    assert_refused("c.json", "c.json: line 1: the text is not UTF-8");
    write_file("c.json", " \n");
    assert_refused("c.json", "c.json: the file is empty");
}

static void size_is_limited(void **state)
{
    (void)state;
    FILE *file = fopen("c.json", "w");
    assert_non_null(file);
    fprintf(file, "%*s", CS_CONFIG_MAX_BYTES, "{}");
    fflush(file);
    cs_config_free(load("c.json"));
    fputc('\n', file);
    fclose(file);
    assert_refused("c.json", "c.json: a config may hold at most 1048576 bytes");
    assert_refused("/dev/zero", "/dev/zero: a config may hold at most");
}

static void extends_merges_objects_and_replaces_the_rest(void **state)
{
    (void)state;
    assert_int_equal(mkdir("site", 0700), 0);
    write_file("site/base.json",
               "{`log`: `none`, `check`: {`exit_status`: 5, `severity`: {`stall`: `error`},"
               " `suppress`: [{}, {}]}, `algorithms`: {`alltoall`: [{`use`: `ring`}], `scatter`: `tree`}}");
    write_file("site/team.json", "{`extends`: `base.json`, `algorithms`: {`alltoall`: `library`},"
                                 " `check`: {`severity`: {`type-alias`: `off`}, `suppress`: [{}]}}");
    cs_config *config = load("{`extends`: `site/team.json`, `check`: {`exit_status`: 6}}");
    assert_int_equal(config->log, CS_LOG_NONE);
    assert_int_equal(config->check.exit_status, 6);
    assert_true(config->check.has_severity[CS_CODE_STALL] && config->check.has_severity[CS_CODE_TYPE_ALIAS]);
    assert_int_equal(config->check.suppress_count, 1);
    assert_rule(&config->algorithms[CS_TUNE_ALLTOALL], 0, CS_USE_LIBRARY, "algorithms.alltoall");
    assert_rule(&config->algorithms[CS_TUNE_SCATTER], 0, TREE_OF_SCATTERS, "algorithms.scatter");
    assert_true(json_is_null(json_object_get(config->in_force, "extends")));
    cs_config_free(config);

    write_file("site/base.json", "{`log`: `some`}");
    assert_refused("{`extends`: `site/team.json`, `log`: `all`}",
                   "site/base.json: line 1: log: unknown value");
    write_file("site/base.json", "{`extends`: `../site/team.json`}");
    assert_refused("site/team.json", "site/base.json: extends: a cycle: site/../site/team.json");
    assert_int_equal(unlink("site/base.json"), 0);
    assert_refused("site/team.json", "site/team.json: extends: cannot read site/base.json: No such file");
    assert_int_equal(unlink("site/team.json"), 0);
    assert_int_equal(rmdir("site"), 0);
}

static void chains_are_limited(void **state)
{
    (void)state;
    for (int i = 0; i <= CS_CONFIG_MAX_FILES; i++) {
        char path[32];
        char text[64];
        snprintf(path, sizeof path, "%d.json", i);
        snprintf(text, sizeof text, "{`extends`: `%d.json`}", i + 1);
        write_file(path, i < CS_CONFIG_MAX_FILES ? text : "{}");
    }
    cs_config_free(load("1.json"));
    assert_refused("0.json", "31.json: extends: at most 32 configs");
}

/* Few machines have such a locale, so the test compiles one, of numbers alone. */
static void enter_decimal_comma_locale(void)
{
    write_file("comma.map", "CHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n");
    write_file("comma.txt", "LC_NUMERIC\ndecimal_point `<U002C>`\nthousands_sep `<U002E>`\ngrouping 3\n"
                            "END LC_NUMERIC\n");
    const char *command[] = {"localedef", "--quiet",   "-c",      "-f", "./comma.map",
                             "-i",        "comma.txt", "./comma", NULL};
    pid_t child = 0;
    if (posix_spawnp(&child, command[0], NULL, NULL, (char **)command, environ) != 0)
        skip();
    waitpid(child, NULL, 0);
    setenv("LOCPATH", ".", 1);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    assert_string_equal(localeconv()->decimal_point, ",");
}

static void fractions_ignore_the_locale(void **state)
{
    (void)state;
    enter_decimal_comma_locale();
    cs_config *config = load("{`check`: {`stall_seconds`: 2.5}}");
    assert_true(config->check.stall_seconds == 2.5);
    cs_config_free(config);
    assert_refused("{`log`: 2.5}",
                   "COLLSHIM_CONFIG: line 1: log: must be one of `none`, `findings`, `all`, not 2.5");
    setlocale(LC_NUMERIC, "C");
}

static int allocations_left;

/* Where jansson 2.14 cannot double the buffer of a token, it drops a character. So that size is spared. */
static void *scarce_malloc(size_t size)
{
    if (size == 32)
        return malloc(size);
    return allocations_left-- == 0 ? NULL : malloc(size);
}

/* Fails each of jansson's allocations in turn. */
static void lack_of_memory_gives_no_wrong_config(void **state)
{
    (void)state;
    char source[1024];
    snprintf(source, sizeof source, "%s",
             quoted("{`check`: {`exit_status`: 7.0}, `algorithms`: {`scatter`: [{`use`: `tree`}]}}"));
    cs_config *expected = load(source);
    json_set_alloc_funcs(scarce_malloc, free);
    for (int failing = 0; allocations_left <= 0; failing++) {
        allocations_left = failing;
        char *error = NULL;
        char *resolved = cs_config_resolve(source, catalogue, &error);
        cs_config *config = resolved ? cs_config_parse(resolved, catalogue) : NULL;
        assert_true(resolved || error);
        assert_true(config ? json_equal(config->in_force, expected->in_force) : allocations_left < 0);
        cs_config_free(config);
        free(resolved);
        free(error);
    }
    json_set_alloc_funcs(malloc, free);
    cs_config_free(expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults),
        cmocka_unit_test(every_option_reaches_its_member),
        cmocka_unit_test(conditions_bound_a_rule),
        cmocka_unit_test(default_rules_follow_own_ones_where_they_serve),
        cmocka_unit_test(faults_name_their_place_and_cause),
        cmocka_unit_test(files_read_the_same_as_windows_saves_them),
        cmocka_unit_test(the_order_of_keys_means_nothing),
        cmocka_unit_test(unusable_sources),
        cmocka_unit_test(size_is_limited),
        cmocka_unit_test(extends_merges_objects_and_replaces_the_rest),
        cmocka_unit_test(chains_are_limited),
        cmocka_unit_test(fractions_ignore_the_locale),
        cmocka_unit_test(lack_of_memory_gives_no_wrong_config),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
