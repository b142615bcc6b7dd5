/* Fails each allocation of the datatype engine in turn. The linker routes the engine's calls here. */
#include "type_model.h"

#include "datatype/overlap.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_reallocarray(void *old, size_t count, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_reallocarray(void *old, size_t count, size_t size);

static int countdown; /* the allocation that brings it to 0 fails */

static bool fails(void)
{
    return countdown > 0 && --countdown == 0;
}

void *__wrap_malloc(size_t size)
{
    return fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_reallocarray(void *old, size_t count, size_t size)
{
    return fails() ? NULL : __real_reallocarray(old, count, size);
}

/* Returns whether an allocation failed. */
static bool decode_failing_at(MPI_Datatype original, int allocation, int *refusals)
{
    const cs_type *wanted = model_decoded(original);
    MPI_Datatype copy;
    MPI_Type_dup(original, &copy);
    const cs_type *type = NULL;
    countdown = allocation;
    cs_type_status status = cs_type_find(copy, &type);
    bool failed = countdown == 0;
    countdown = 0;
    assert_true(status == CS_TYPE_OK || (failed && status == CS_TYPE_UNDECODED));
    *refusals += status == CS_TYPE_UNDECODED;

    type = model_decoded(copy);
    assert_int_equal(type->size, wanted->size);
    assert_int_equal(type->true_extent, wanted->true_extent);
    assert_int_equal(type->exact, wanted->exact);
    MPI_Type_free(&copy);
    return failed;
}

static void a_type_is_right_or_undecoded(void **state)
{
    (void)state;
    int refusals = 0;
    for (int round = 0; round < 300; round++) {
        model type = model_random(3);
        for (int allocation = 1; decode_failing_at(type.handle, allocation, &refusals); allocation++)
            continue;
        model_free(&type);
    }
    assert_true(refusals > 1000);
}

static void a_verdict_is_right_or_unknown(void **state)
{
    (void)state;
    enum { PEERS = 200 };
    model column = model_vector(50, 1, sizeof(int[PEERS]), model_named(MPI_INT));
    cs_block blocks[PEERS];
    for (int clashing = 0; clashing < 2; clashing++) {
        for (int i = 0; i < PEERS; i++)
            blocks[i] = model_block(cs_address(NULL, 4 * (i * 7 % (PEERS - clashing))), 1, column.handle);
        int unknown = 0;
        for (int allocation = 1; countdown == 0; allocation++) {
            cs_clash clash;
            countdown = allocation;
            cs_overlap verdict = cs_overlap_within(blocks, PEERS, &clash);
            unknown += verdict == CS_OVERLAP_UNKNOWN;
            if (verdict != CS_OVERLAP_UNKNOWN || countdown > 0)
                assert_int_equal(verdict, clashing ? CS_OVERLAPPING : CS_DISJOINT);
        }
        countdown = 0;
        assert_true(unknown > 0);
    }
    model_free(&column);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_type_is_right_or_undecoded),
        cmocka_unit_test(a_verdict_is_right_or_unknown),
    };
    return cmocka_run_group_tests(tests, model_start, model_stop);
}
