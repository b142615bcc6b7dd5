/* A habit on machines made of two costs. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "transport/shm/store_policy.h"

enum { FILLS = 1000 };

/* How many of the fills streamed. */
static int live(cs_store_policy *policy, double cached, double streamed)
{
    int count = 0;
    for (int fill = 0; fill < FILLS; fill++) {
        count += cs_store_policy_streams(policy);
        cs_store_policy_learn(policy, cs_store_policy_streams(policy) ? streamed : cached);
    }
    return count;
}

static void it_follows_the_machine(void **state)
{
    (void)state;
    cs_store_policy policy = {0};
    assert_in_range(live(&policy, 0.4, 0.1), 0.97 * FILLS, FILLS - 1);
    assert_in_range(live(&policy, 0.1, 0.1), 1, 0.1 * FILLS);
    assert_in_range(live(&policy, 0.12, 0.1), 1, 0.02 * FILLS);
    assert_in_range(live(&policy, 0.4, 0.1), 0.9 * FILLS, FILLS - 1);
}

static void one_interrupted_fill_changes_nothing(void **state)
{
    (void)state;
    cs_store_policy policy = {0};
    cs_store_policy_learn(&policy, 100);
    assert_in_range(live(&policy, 0.1, 0.1), 1, 0.02 * FILLS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_follows_the_machine),
                                       cmocka_unit_test(one_interrupted_fill_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
