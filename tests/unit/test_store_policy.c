/* The store policy, on made-up times for cached and for non-temporal stores. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "transport/shm/store_policy.h"

enum { COPIES = 1000 };

/* How many of the copies used non-temporal stores. */
static int count_streamed(cs_store_policy *policy, double cached, double streamed)
{
    int count = 0;
    for (int copy = 0; copy < COPIES; copy++) {
        count += cs_store_policy_streams(policy);
        cs_store_policy_learn(policy, cs_store_policy_streams(policy) ? streamed : cached);
    }
    return count;
}

static void it_follows_the_machine(void **state)
{
    (void)state;
    cs_store_policy policy = {0};
    assert_in_range(count_streamed(&policy, 0.4, 0.1), 0.97 * COPIES, COPIES - 1);
    assert_in_range(count_streamed(&policy, 0.1, 0.1), 1, 0.1 * COPIES);
    assert_in_range(count_streamed(&policy, 0.12, 0.1), 1, 0.02 * COPIES);
    assert_in_range(count_streamed(&policy, 0.4, 0.1), 0.9 * COPIES, COPIES - 1);
}

static void one_interrupted_copy_changes_nothing(void **state)
{
    (void)state;
    cs_store_policy policy = {0};
    cs_store_policy_learn(&policy, 100);
    assert_in_range(count_streamed(&policy, 0.1, 0.1), 1, 0.02 * COPIES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_follows_the_machine),
                                       cmocka_unit_test(one_interrupted_copy_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
