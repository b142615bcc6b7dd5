/* Copying into shared memory gives the same bytes through the cache and around it. */
#include "type_model.h"

#include "datatype/processor.h"
#include "transport/shm/copy_in.h"

enum { SOURCE_BYTES = 512 * CS_KIB, LONGEST = 2 * CS_BOUNCE_BYTES + CS_LONG_COPY + 77, GUARD = 128 };
enum { UNTOUCHED = 0xff, NO_TRIAL = 1000 };

/* Around the shortest long copy, whole lines, and the end of the bounce buffer with short and long rests. */
static const int64_t lengths[] = {CS_LONG_COPY - 1,
                                  CS_LONG_COPY,
                                  CS_LONG_COPY + 1,
                                  CS_LONG_COPY + 63,
                                  CS_LONG_COPY + 64,
                                  CS_BOUNCE_BYTES - 1,
                                  CS_BOUNCE_BYTES,
                                  CS_BOUNCE_BYTES + 1,
                                  CS_BOUNCE_BYTES + CS_LONG_COPY,
                                  LONGEST};
static const int shifts[] = {0, 1, 33, 63};

static cs_workspace workspace;
static unsigned char source[SOURCE_BYTES], wanted[SOURCE_BYTES];
static alignas(CS_CACHE_LINE) unsigned char slot[GUARD + CS_CACHE_LINE + LONGEST + GUARD];

static void expect_copy(const cs_block *block, cs_store_policy policy, int64_t offset, int64_t bytes,
                        int shift)
{
    static unsigned char expected[sizeof slot];
    memset(slot, UNTOUCHED, sizeof slot);
    memset(expected, UNTOUCHED, sizeof expected);
    memcpy(expected + GUARD + shift, wanted + offset, (size_t)bytes);
    workspace.policy = policy;
    workspace.bounce[0] = (char)UNTOUCHED;
    cs_copy_in(&workspace, block, offset, bytes, (char *)slot + GUARD + shift);
    if (memcmp(slot, expected, sizeof slot) != 0)
        fail_msg("%d bytes from %d, %d past a line", (int)bytes, (int)offset, shift);
    /* It took the way that it was told. */
    const bool is_long = bytes >= CS_LONG_COPY;
    assert_int_equal(workspace.policy.until_trial < policy.until_trial, is_long);
    assert_int_equal(workspace.bounce[0] != (char)UNTOUCHED,
                     is_long && policy.streams && !cs_block_is_dense(block));
}

static void expect_copies(model type, bool is_dense)
{
    const int64_t count = SOURCE_BYTES / type.extent;
    const cs_block block = model_block(source, count, type.handle);
    assert_int_equal(cs_block_is_dense(&block), is_dense);
    int64_t *offsets = model_offsets(&type, count);
    for (int at = 0; at < SOURCE_BYTES; at++)
        source[at] = (unsigned char)model_draw(0, UNTOUCHED - 1);
    for (int64_t at = 0; at < block.bytes; at++)
        wanted[at] = source[offsets[at]];
    const cs_vectors best = cs_vectors_best();
    for (int way = 0; way < 4; way++) {
        const cs_store_policy policy = {.streams = way % 2, .until_trial = NO_TRIAL};
        cs_vectors_in_use = way < 2 ? CS_VECTORS_PLAIN : best;
        for (size_t length = 0; length < CS_LENGTH(lengths); length++)
            for (size_t shift = 0; shift < CS_LENGTH(shifts); shift++) {
                expect_copy(&block, policy, shifts[length % CS_LENGTH(shifts)], lengths[length],
                            shifts[shift]);
                expect_copy(&block, policy, block.bytes - lengths[length], lengths[length], shifts[shift]);
            }
    }
    free(offsets);
    model_free(&type);
}

static void dense_blocks(void **state)
{
    (void)state;
    expect_copies(model_named(MPI_INT), true);
}

static void scattered_blocks(void **state)
{
    (void)state;
    expect_copies(model_resized(48, model_vector(3, 7, 13, model_named(MPI_BYTE))), false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(dense_blocks), cmocka_unit_test(scattered_blocks)};
    return cmocka_run_group_tests(tests, model_start, model_stop);
}
