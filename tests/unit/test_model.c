/* What `auto` makes of the cost model. */
#include "schedule_sizes.h"

#include "coll/auto.h"
#include "coll/table.h"

static cs_case dense(cs_tunable tunable, int node_groups, int max_ppn, int64_t largest)
{
    const bool reduces = (CS_SERVES_REDUCE_SCATTERS | CS_SERVES_REDUCTIONS) >> tunable & 1;
    return (cs_case){tunable, node_groups * max_ppn, node_groups,  max_ppn, false,
                     largest, reduces ? 8 : 0,       CS_MANY_PEERS};
}

static void check_choice(const cs_case *given)
{
    const cs_algorithm *chosen = cs_auto_choose(given);
    const int size = given->ranks;
    REQUIRE(chosen || size > CS_MEASURED_RANKS || (CS_SERVES_ONE_BLOCK >> given->tunable & 1));
    if (!chosen)
        return;
    REQUIRE((chosen->offer.serves >> given->tunable & 1) && !(chosen->barred_by & given->flags));
    REQUIRE(!chosen->refusal || !chosen->refusal(given));
    REQUIRE(size <= CS_MEASURED_RANKS || chosen->cost(given) * 1.25 <= cs_model_library(given));
}

static void auto_takes_only_what_can_serve_and_clearly_wins(void **state)
{
    (void)state;
    static const uint32_t flags[] = {0, CS_IN_PLACE, CS_NOT_COMMUTATIVE, CS_NOT_EAGER | CS_NO_FIFO};
    for (cs_tunable tunable = 0; tunable <= CS_TUNE_EXSCAN; tunable++)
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

static void a_small_one_block_call_takes_one_exchange(void **state)
{
    (void)state;
    for (cs_tunable tunable = CS_TUNE_BARRIER; tunable <= CS_TUNE_EXSCAN; tunable++)
        for (int max_ppn = 1; max_ppn <= 16; max_ppn *= 4) {
            const cs_case given = dense(tunable, 2, max_ppn, tunable == CS_TUNE_BARRIER ? 0 : 8);
            assert_true(cs_algorithm_is_eager(cs_auto_choose(&given)));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_takes_only_what_can_serve_and_clearly_wins),
        cmocka_unit_test(a_small_one_block_call_takes_one_exchange),
        cmocka_unit_test(a_sparse_exchange_is_not_forwarded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
