/* A window's coverage against a count for each byte. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "base/hash.h"
#include "io/two_phase/coverage.h"

enum { WINDOW = 128 * CS_KIB };

static uint64_t bits[WINDOW / 64 + 8];
static unsigned char counts[WINDOW];

static int64_t below(int64_t limit)
{
    static uint64_t throws;
    return (int64_t)(cs_mix(1, ++throws) % (uint64_t)limit);
}

static void mark_something(cs_coverage *coverage, int64_t stride)
{
    const int64_t width = 1 + below(stride), count = below(3) ? 1 + below(600) : 1, offset = below(300);
    if (count == 1 && width <= CS_COVERAGE_WORD)
        cs_coverage_mark_short(coverage, offset, width);
    else
        cs_coverage_mark(coverage, offset, width, count, stride);
    for (int64_t run = 0; run < count; run++)
        for (int64_t byte = 0; byte < width; byte++)
            counts[offset + run * stride + byte]++;
}

static void compare(const cs_coverage *coverage)
{
    int64_t twice = INT64_MAX, marked = 0, at = 0;
    for (int64_t byte = WINDOW - 1; byte >= 0; byte--) {
        twice = counts[byte] > 1 ? byte : twice;
        marked += counts[byte] > 0;
    }
    assert_int_equal(coverage->twice, twice);
    for (int64_t bytes; (bytes = cs_coverage_next_run(coverage, &at)); at += bytes, marked -= bytes)
        assert_null(memchr(counts + at, 0, (size_t)bytes));
    assert_int_equal(marked, 0);
}

static void runs_and_the_first_conflict_are_the_marked_ones(void **state)
{
    (void)state;
    for (int trial = 0; trial < 1500; trial++) {
        cs_coverage coverage = {.bits = memset(bits, 0x5a, sizeof bits)};
        cs_coverage_start(&coverage, 0, WINDOW);
        memset(counts, 0, sizeof counts);
        for (int mark = 0; mark <= trial % 2; mark++)
            mark_something(&coverage, 1 + below(140));
        compare(&coverage);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs_and_the_first_conflict_are_the_marked_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
