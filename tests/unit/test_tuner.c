/* The tuner's reasoning, on made-up times: who wins, which rules follow, and how a job is cut into shapes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/hash.h"
#include "base/number.h"
#include "cli/tune/rules.h"
#include "cli/tune/samples.h"
#include "cli/tune/shape.h"

/* Between `seconds` and `seconds` * (1 + noise). */
static cs_samples noisy(int count, double seconds, double noise, uint64_t seed)
{
    cs_samples samples = {.count = count};
    for (int i = 0; i < count; i++)
        samples.seconds[i] = seconds * (1 + noise * (double)(cs_mix(seed, (uint64_t)i) % 1000) / 1000);
    return samples;
}

static int wins_in_a_thousand(int count, double seconds, double noise)
{
    int wins = 0;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        const cs_samples one = noisy(count, seconds, noise, 2 * seed),
                         other = noisy(count, 1, noise, 2 * seed + 1);
        wins += cs_samples_beat(&one, &other);
    }
    return wins;
}

static void only_a_gain_beyond_the_noise_wins(void **state)
{
    (void)state;
    assert_in_range(wins_in_a_thousand(CS_FEWEST_SAMPLES, 1, 1), 0, 15);
    assert_in_range(wins_in_a_thousand(CS_MOST_SAMPLES, 1, 1), 0, 15);
    assert_int_equal(wins_in_a_thousand(CS_MOST_SAMPLES, 0.98, 0), 0);
    assert_int_equal(wins_in_a_thousand(CS_FEWEST_SAMPLES, 0.95, 0), 1000);
    assert_int_equal(wins_in_a_thousand(CS_FEWEST_SAMPLES - 1, 0.1, 0), 0);
    assert_in_range(wins_in_a_thousand(CS_MOST_SAMPLES, 0.7, 1), 990, 1000);
}

/* Backquotes stand for double quotes. */
static json_t *parse(const char *text)
{
    char *copy = strdup(text);
    for (char *quote = strchr(copy, '`'); quote; quote = strchr(quote, '`'))
        *quote = '"';
    json_t *json = json_loads(copy, JSON_DECODE_ANY, NULL);
    free(copy);
    assert_non_null(json);
    return json;
}

static void assert_json(json_t *found, const char *text)
{
    json_t *wanted = parse(text);
    if (!json_equal(found, wanted))
        fail_msg("%s", json_dumps(found, 0));
    json_decref(found);
    json_decref(wanted);
}

#define TUNED(ranks) \
    "{`tuned`: true, `min_ranks`: " #ranks ", `max_ranks`: " #ranks ", `min_nodes`: 2, `max_nodes`: 2, "

static void sizes_with_one_winner_share_a_rule(void **state)
{
    (void)state;
    static cs_point_list list;
    cs_point_list_lay_out(&list, 1 << CS_TUNE_ALLTOALL, 4, 2);
    cs_point_list_sort(&list);
    for (cs_point *point = list.points; point < list.points + list.count; point++) {
        const bool is_large = point->block_bytes > 2048;
        point->result.outcome = point->block_bytes == 128 ? CS_POINT_OUT_OF_TIME : CS_POINT_TUNED;
        point->result.chosen = cs_candidate_of(is_large && point->in_place ? CS_USE_AUTO : CS_USE_LIBRARY);
    }
    /* clang-format off */
    assert_json(cs_tuned_rules(&list, CS_TUNE_ALLTOALL), "["
        TUNED(4) "`max_block_bytes`: 64, `use`: `library`},"
        TUNED(4) "`in_place`: false, `min_block_bytes`: 257, `use`: `library`},"
        TUNED(4) "`in_place`: true, `min_block_bytes`: 257, `max_block_bytes`: 4096, `use`: `library`},"
        TUNED(4) "`in_place`: true, `min_block_bytes`: 4097, `use`: `auto`}]");
    /* clang-format on */
    assert_json(cs_tuned_rules(&list, CS_TUNE_SCATTER), "[]");
}

static void a_barrier_has_one_rule_without_sizes(void **state)
{
    (void)state;
    static cs_point_list list;
    cs_point_list_lay_out(&list, 1 << CS_TUNE_BARRIER, 4, 2);
    assert_int_equal(list.count, 1);
    list.points[0].result =
        (cs_point_result){.outcome = CS_POINT_TUNED, .chosen = cs_candidate_of(CS_USE_AUTO)};
    assert_json(cs_tuned_rules(&list, CS_TUNE_BARRIER), "[" TUNED(4) "`use`: `auto`}]");
}

#define FRESH \
    TUNED(4)  \
    "`min_block_bytes`: 65, `in_place`: false, `use`: `b`}," TUNED(4) "`max_block_bytes`: 64, `use`: `a`}"
#define MINE \
    "{`min_ranks`: 4, `max_ranks`: 4, `min_nodes`: 2, `max_nodes`: 2, `max_block_bytes`: 8, `use`: `c`}"
#define OTHER_SHAPE TUNED(8) "`max_block_bytes`: 8, `use`: `c`}"
#define PARTLY_COVERED TUNED(4) "`max_block_bytes`: 1e2, `use`: `c`}"

static void fresh_rules_replace_only_tuned_ones_that_they_cover(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"`c`", "[" FRESH ", {`use`: `c`}]"},
        {"[" MINE ", {`use`: `c`}]", "[" MINE "," FRESH ", {`use`: `c`}]"},
        {"[" OTHER_SHAPE "," MINE "]", "[" MINE "," FRESH "," OTHER_SHAPE "]"},
        {"[" TUNED(4) "`in_place`: false, `use`: `c`}]", "[" FRESH "]"},
        {"[" PARTLY_COVERED "]", "[" FRESH "," PARTLY_COVERED "]"},
    };
    json_t *fresh = parse("[" FRESH "]");
    for (size_t i = 0; i < CS_LENGTH(cases); i++) {
        json_t *entry = parse(cases[i][0]);
        assert_json(cs_rules_merge(entry, fresh), cases[i][1]);
        json_decref(entry);
    }
    json_decref(fresh);
}

static void a_job_is_dealt_into_parts(void **state)
{
    (void)state;
    static const struct {
        const char *node_of;
        int ranks, nodes;
        const char *parts;
    } cases[] = {
        {"00001111", 4, 1, "00001111"}, {"00001111", 2, 2, "01230123"}, {"01010101", 4, 2, "00001111"},
        {"00001111", 3, 1, "000-111-"}, {"0000012", 7, 3, "0000000"},   {"011112", 2, 1, "-0011-"},
        {"001122", 2, 2, "0101--"},     {"0011", 3, 1, "----"},         {"0000", 2, 2, "----"},
    };
    for (size_t i = 0; i < CS_LENGTH(cases); i++) {
        int node_of[8], parts[8], highest = -1;
        char text[9] = "";
        const int size = (int)strlen(cases[i].node_of);
        for (int rank = 0; rank < size; rank++)
            node_of[rank] = cases[i].node_of[rank] - '0';
        const int count = cs_shape_deal(node_of, size, cases[i].ranks, cases[i].nodes, parts);
        for (int rank = 0; rank < size; rank++) {
            text[rank] = "-0123"[parts[rank] + 1];
            highest = (int)cs_max(highest, parts[rank]);
        }
        assert_string_equal(text, cases[i].parts);
        assert_int_equal(count, highest + 1);
    }
}

static void parameters_stay_within_their_bounds(void **state)
{
    (void)state;
    int64_t values[CS_MOST_VALUES];
    cs_parameter_values(&(cs_parameter){"radix", 2, 32, 4, ""}, 64, 8, values);
    assert_memory_equal(values, ((int64_t[]){16, 2, 8, 2, 32, 2}), sizeof values);
    cs_parameter_values(&(cs_parameter){"aggregators", 0, 1000, 0, ""}, 64, 8, values);
    assert_memory_equal(values, ((int64_t[]){8, 64, 1, 16, 32, 4}), sizeof values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_gain_beyond_the_noise_wins),
        cmocka_unit_test(sizes_with_one_winner_share_a_rule),
        cmocka_unit_test(a_barrier_has_one_rule_without_sizes),
        cmocka_unit_test(fresh_rules_replace_only_tuned_ones_that_they_cover),
        cmocka_unit_test(a_job_is_dealt_into_parts),
        cmocka_unit_test(parameters_stay_within_their_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
