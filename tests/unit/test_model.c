/* What `auto` makes of the cost model, and that the manual's table is the model's. With an argument, prints
 * that table. */
#include "schedule_sizes.h"

#include <stdio.h>

#include "coll/auto.h"
#include "coll/table.h"

static cs_case dense(cs_tunable tunable, int node_groups, int max_ppn, int64_t largest)
{
    const bool reduces = CS_SERVES_REDUCTIONS >> tunable & 1;
    return (cs_case){tunable, node_groups * max_ppn, node_groups,  max_ppn, false,
                     largest, reduces ? 8 : 0,       CS_MANY_PEERS};
}

static void print_row(FILE *stream, cs_case given)
{
    const cs_algorithm *best = NULL, *algorithm, *chosen = cs_auto_choose(&given);
    for (int row = 0; (algorithm = cs_algorithm_at(row)); row++)
        if (algorithm->cost && (algorithm->offer.serves >> given.tunable & 1) &&
            !(algorithm->refusal && algorithm->refusal(&given)) &&
            (!best || algorithm->cost(&given) < best->cost(&given)))
            best = algorithm;
    if (!best)
        abort();
    fprintf(stream, "| %d x %d | `%s` | %lld | %.0f | %.0f | `%s` | %.0f | %s |\n", given.node_groups,
            given.max_ppn, cs_tunable_name(given.tunable), (long long)given.largest,
            cs_model_agreement(&given) / 1000, cs_model_library(&given) / 1000, best->offer.name,
            best->cost(&given) / 1000, chosen == best ? "collshim" : "library");
}

static void print_table(FILE *stream)
{
    static const cs_tunable calls[] = {CS_TUNE_ALLTOALL, CS_TUNE_ALLTOALLV, CS_TUNE_SCATTERV,
                                       CS_TUNE_REDUCE_SCATTER_BLOCK};
    static const int shapes[][2] = {{32, 32}, {1024, 64}}, blocks[] = {8, 256, 16384};
    for (size_t shape = 0; shape < CS_LENGTH(shapes); shape++)
        for (size_t call = 0; call < CS_LENGTH(calls); call++)
            for (size_t block = 0; block < CS_LENGTH(blocks); block++)
                print_row(stream, dense(calls[call], shapes[shape][0], shapes[shape][1], blocks[block]));
}

static void the_manual_has_the_models_figures(void **state)
{
    (void)state;
    static char manual[64 * CS_KIB], table[8 * CS_KIB];
    FILE *page = fopen(CS_SOURCE_DIR "/docs/algorithms.md", "r"),
         *stream = fmemopen(table, sizeof table, "w");
    assert_true(page && stream && fread(manual, 1, sizeof manual - 1, page) > 0);
    print_table(stream);
    fclose(stream);
    fclose(page);
    if (!table[0] || !strstr(manual, table))
        fail_msg("docs/algorithms.md should hold what `test_model table` prints");
}

static void check_choice(const cs_case *given)
{
    const cs_algorithm *chosen = cs_auto_choose(given);
    const int size = given->ranks;
    REQUIRE(chosen || size > CS_MEASURED_RANKS);
    if (!chosen)
        return;
    REQUIRE((chosen->offer.serves >> given->tunable & 1) && !(chosen->barred_by & given->flags));
    REQUIRE(!chosen->refusal || !chosen->refusal(given));
    REQUIRE(size <= CS_MEASURED_RANKS || chosen->cost(given) * 1.25 <= cs_model_library(given));
}

static void auto_takes_only_what_can_serve_and_clearly_wins(void **state)
{
    (void)state;
    static const uint32_t flags[] = {0, CS_IN_PLACE, CS_NOT_COMMUTATIVE, CS_NOT_EAGER | CS_NO_GROUP_FIFO};
    for (cs_tunable tunable = 0; tunable <= CS_TUNE_REDUCE_SCATTER_BLOCK; tunable++)
        for (int shape = 0; shape < 12 * 11; shape++)
            for (int power = 0; power < 63; power += 3)
                for (size_t variant = 0; variant < 2 * CS_LENGTH(flags); variant++) {
                    cs_case given = dense(tunable, 1 + (3 << shape / 11) / 2, 1 << shape % 11, 1LL << power);
                    given.flags |= flags[variant / 2];
                    given.two_groups = variant % 2;
                    check_choice(&given);
                }
}

static void a_sparse_exchange_is_not_forwarded(void **state)
{
    (void)state;
    cs_case given = dense(CS_TUNE_ALLTOALLV, 1024, 64, 8);
    assert_non_null(cs_auto_choose(&given));
    given.flags = 0;
    assert_null(cs_auto_choose(&given));
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        print_table(stdout);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manual_has_the_models_figures),
        cmocka_unit_test(auto_takes_only_what_can_serve_and_clearly_wins),
        cmocka_unit_test(a_sparse_exchange_is_not_forwarded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
