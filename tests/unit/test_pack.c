/* Packing, unpacking, copying and walking, against type maps that are written out in full. */
#include "type_model.h"

#include "datatype/layout.h"
#include "datatype/processor.h"

enum { GUARD = 64, MOST_BYTES = 1 << 18, MOST_SPAN = 1 << 23 };

/* A block in memory of its own, with random bytes in and around it. */
typedef struct {
    cs_block block;
    int64_t *offsets; /* of each byte of the stream in `memory` */
    char *memory;
    int64_t span;
    bool overlaps;
} sample;

static char *random_bytes(int64_t count)
{
    char *bytes = malloc((size_t)count + 8);
    uint64_t word = (uint64_t)model_draw(1, 1 << 30);
    for (int64_t i = 0; i < count; i += 8) {
        word = word * 6364136223846793005U + 1442695040888963407U;
        memcpy(bytes + i, &(uint64_t){word ^ word >> 32}, 8);
    }
    return bytes;
}

static char *copy_of(const char *bytes, int64_t count)
{
    return memcpy(malloc((size_t)count), bytes, (size_t)count);
}

static bool is_usable(const model *type, int64_t count)
{
    return type->size > 0 && count * type->size <= MOST_BYTES &&
           model_decoded(type->handle)->true_extent + count * llabs(type->extent) <= MOST_SPAN;
}

static sample sample_of(const model *type, int64_t count)
{
    sample made = {.offsets = model_offsets(type, count)};
    int64_t bytes = count * type->size;
    int64_t lower = INT64_MAX;
    int64_t upper = INT64_MIN;
    for (int64_t i = 0; i < bytes; i++) {
        lower = cs_min(lower, made.offsets[i] - GUARD);
        upper = cs_max(upper, made.offsets[i] + GUARD);
    }
    made.span = upper - lower;
    made.memory = random_bytes(made.span);
    char *seen = calloc((size_t)made.span, 1);
    for (int64_t i = 0; i < bytes; i++) {
        made.offsets[i] -= lower;
        made.overlaps |= seen[made.offsets[i]];
        seen[made.offsets[i]] = 1;
    }
    free(seen);
    made.block = model_block(cs_address(made.memory, -lower), count, type->handle);
    assert_int_equal(made.block.bytes, bytes);
    return made;
}

static void sample_free(sample *made)
{
    free(made->offsets);
    free(made->memory);
}

static void expect_equal(const sample *made, const char *what, const char *got, const char *wanted,
                         int64_t count)
{
    if (memcmp(got, wanted, (size_t)count) == 0)
        return;
    char text[2000];
    cs_type_spell(made->block.type->handle, text, sizeof text);
    fail_msg("%s is wrong for %d x %s", what, (int)made->block.count, text);
}

typedef struct {
    int64_t offset, bytes;
} range;

/* The whole stream first, then long and short ranges anywhere. */
static range draw_range(int round, int64_t bytes)
{
    if (round == 0)
        return (range){0, bytes};
    int offset = model_draw(0, (int)bytes - 1);
    return (range){offset, model_draw(1, (int)cs_min(bytes - offset, round % 3 ? bytes : 20))};
}

static void check_pack(const sample *from, range part)
{
    char *stream = random_bytes(part.bytes + GUARD + GUARD);
    char *wanted = copy_of(stream, part.bytes + GUARD + GUARD);
    for (int64_t i = 0; i < part.bytes; i++)
        wanted[GUARD + i] = from->memory[from->offsets[part.offset + i]];
    cs_pack(&from->block, part.offset, part.bytes, stream + GUARD);
    expect_equal(from, "pack", stream, wanted, part.bytes + GUARD + GUARD);
    free(stream);
    free(wanted);
}

static void check_unpack(const sample *to, range part)
{
    char *stream = random_bytes(part.bytes);
    char *wanted = copy_of(to->memory, to->span);
    for (int64_t i = 0; i < part.bytes; i++)
        wanted[to->offsets[part.offset + i]] = stream[i];
    cs_unpack(&to->block, part.offset, part.bytes, stream);
    expect_equal(to, "unpack", to->memory, wanted, to->span);
    free(stream);
    free(wanted);
}

typedef struct {
    const sample *made;
    int64_t next;
} follower;

static bool follow(void *context, const cs_strip *strip)
{
    follower *walk = context;
    int64_t shift = (int64_t)((uintptr_t)walk->made->block.base - (uintptr_t)walk->made->memory);
    bool right = strip->count > 0 && strip->width > 0;
    for (int64_t i = 0; i < strip->count; i++)
        for (int64_t byte = 0; byte < strip->width; byte++)
            right &= walk->made->offsets[walk->next++] == shift + strip->offset + i * strip->stride + byte;
    return right;
}

/* On a copy of the layout, as another rank would. */
static void check_walk(const sample *made, range part)
{
    const cs_layout *layout = made->block.type->layout;
    void *moved = copy_of((const char *)layout, layout->bytes);
    follower walk = {made, part.offset};
    assert_true(cs_layout_walk(moved, part.offset, part.bytes, follow, &walk));
    assert_int_equal(walk.next, part.offset + part.bytes);
    free(moved);
}

static void check_block(const model *type, int64_t count)
{
    sample made = sample_of(type, count);
    for (int round = 0; round < 5; round++) {
        range part = draw_range(round, made.block.bytes);
        check_pack(&made, part);
        check_walk(&made, part);
        if (!made.overlaps)
            check_unpack(&made, part);
    }
    sample_free(&made);
}

/* Returns whether the target can be written at all. */
static bool check_copy(const model *target, int64_t target_count, const model *source, int64_t source_count)
{
    sample to = sample_of(target, target_count);
    sample from = sample_of(source, source_count);
    for (int round = 3; round >= 0 && !to.overlaps; round--) {
        range part = draw_range(round, cs_min(to.block.bytes, from.block.bytes));
        char *wanted = copy_of(to.memory, to.span);
        for (int64_t i = part.offset; i < part.offset + part.bytes; i++)
            wanted[to.offsets[i]] = from.memory[from.offsets[i]];
        cs_block_copy(&to.block, &from.block, part.offset, part.bytes);
        expect_equal(&to, "copy", to.memory, wanted, to.span);
        free(wanted);
    }
    sample_free(&to);
    sample_free(&from);
    return !to.overlaps;
}

static void check_summary(const model *type)
{
    const cs_type *decoded = model_decoded(type->handle);
    int64_t lower = type->count ? INT64_MAX : 0;
    int64_t upper = type->count ? INT64_MIN : 0;
    bool dense = type->extent == type->size || type->size == 0;
    for (int64_t i = 0; i < type->count; i++) {
        dense &= i == 0 || type->entries[i].offset == upper;
        lower = cs_min(lower, type->entries[i].offset);
        upper = cs_max(upper, type->entries[i].offset + type->entries[i].basic->size);
    }
    assert_int_equal(decoded->size, type->size);
    assert_int_equal(decoded->extent, type->extent);
    assert_int_equal(decoded->true_lower, lower);
    assert_int_equal(decoded->true_extent, upper - lower);
    assert_int_equal(decoded->flags & CS_TYPE_DENSE, dense ? CS_TYPE_DENSE : 0);
}

static void random_types_pack_as_their_maps(void **state)
{
    (void)state;
    int checked = 0;
    while (checked < 4000) {
        model type = model_random(model_draw(0, 4));
        check_summary(&type);
        int count = model_draw(0, 4) ? model_draw(1, 4) : model_draw(5, 150);
        if (is_usable(&type, count)) {
            check_block(&type, count);
            checked++;
        }
        model_free(&type);
    }
}

static void random_types_copy_into_each_other(void **state)
{
    (void)state;
    int checked = 0;
    while (checked < 1500) {
        model to = model_random(model_draw(0, 3));
        model from = model_random(model_draw(0, 3));
        int64_t bytes = model_draw(0, 19) ? model_draw(1, 2000) : model_draw(1, 60000);
        int64_t to_count = cs_divide_up(bytes, cs_max(to.size, 1));
        int64_t from_count = cs_divide_up(bytes, cs_max(from.size, 1));
        if (is_usable(&to, to_count) && is_usable(&from, from_count)) {
            checked += check_copy(&to, to_count, &from, from_count);
            check_copy(&to, to_count, &to, to_count);
        }
        model_free(&to);
        model_free(&from);
    }
}

/* A padded array of cells of `width` bytes, whose axes lie in memory in a random order and direction. */
static model permuted_array(int dimensions, const int *sizes, int width)
{
    MPI_Aint strides[4] = {0};
    MPI_Aint stride = model_draw(0, 5) ? width : width + model_draw(1, 8);
    for (int placed = 0; placed < dimensions;) {
        int d = model_draw(0, dimensions - 1);
        if (strides[d])
            continue;
        strides[d] = model_draw(0, 7) ? stride : -stride;
        stride *= sizes[d] + model_draw(0, 1) * model_draw(0, 3);
        placed++;
    }
    model type = model_vector(1, width, 0, model_named(MPI_BYTE));
    for (int d = 0; d < dimensions; d++)
        type = model_vector(sizes[d], 1, strides[d], type);
    return type;
}

static void arrays_are_transposed(void **state)
{
    (void)state;
    static const int widths[] = {1, 2, 4, 4, 8, 8, 8, 16, 16, 3, 12, 24, 64};
    for (int round = 0; round < 450; round++) {
        cs_vectors_in_use = round % 2 ? CS_VECTORS_PLAIN : cs_vectors_best();
        int width = widths[model_draw(0, (int)CS_LENGTH(widths) - 1)];
        int dimensions = model_draw(0, 2) ? 2 : model_draw(3, 4);
        int sizes[4];
        for (int d = 0, capacity = 60000 / width; d < dimensions; capacity /= sizes[d++])
            sizes[d] = model_draw(1, (int)cs_min(capacity, dimensions == 2 ? 150 : 20));
        model to = permuted_array(dimensions, sizes, width);
        model from = permuted_array(dimensions, sizes, width);
        check_block(&to, 1);
        assert_true(check_copy(&to, 1, &from, 1));
        model_free(&to);
        model_free(&from);
    }
}

static void a_matrix_of_several_bands_is_transposed(void **state)
{
    (void)state;
    enum { ROWS = 2101, COLUMNS = 2053 };
    cs_vectors_in_use = cs_vectors_best();
    int *matrix = calloc(2, sizeof(int[ROWS][COLUMNS]));
    int *packed = &matrix[(ptrdiff_t)ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        matrix[i] = i;
    model column =
        model_resized(sizeof(int), model_vector(ROWS, 1, sizeof(int[COLUMNS]), model_named(MPI_INT)));
    cs_block block = model_block(matrix, COLUMNS, column.handle);
    cs_pack(&block, 0, block.bytes, packed);
    int wrong = 0;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        wrong += packed[i] != i % ROWS * COLUMNS + i / ROWS;
    assert_int_equal(wrong, 0);
    model_free(&column);
    free(matrix);
}

/* More loops than a plan holds. */
static void deep_nests_are_packed_and_copied(void **state)
{
    (void)state;
    model type = model_named(MPI_SHORT);
    for (int depth = 0; depth < 12; depth++) {
        type = model_vector(2, 1, type.extent + 2 * (MPI_Aint)depth + 2, type);
        check_block(&type, 2);
        assert_true(check_copy(&type, 2, &type, 3));
    }
    model_free(&type);
}

static void runs_of_every_width_stay_in_bounds(void **state)
{
    (void)state;
    for (int width = 1; width <= 2200; width += width < 300 ? 1 : 76) {
        cs_vectors_in_use = model_draw(0, 1) ? CS_VECTORS_PLAIN : cs_vectors_best();
        MPI_Aint offsets[] = {3 * (MPI_Aint)width + 9, 0, width + 1};
        model types[3] = {model_vector(11, width, width + 1, model_named(MPI_CHAR))};
        for (int ragged = 0; ragged < 2; ragged++) {
            model members[] = {model_named(MPI_CHAR), model_named(MPI_CHAR), model_named(MPI_CHAR)};
            types[1 + ragged] = model_struct(3, (int[]){width, width, width + ragged}, offsets, members);
        }
        for (int i = 0; i < 3; i++) {
            check_block(&types[i], 1);
            assert_true(check_copy(&types[i], 3, &types[(i + 1) % 3], 3));
        }
        for (int i = 0; i < 3; i++)
            model_free(&types[i]);
    }
}

static void absolute_addresses_count_from_bottom(void **state)
{
    (void)state;
    int values[] = {10, 11, 12, 13};
    MPI_Aint addresses[2];
    MPI_Get_address(&values[3], &addresses[0]);
    MPI_Get_address(&values[0], &addresses[1]);
    MPI_Datatype type;
    MPI_Type_create_hindexed(2, (int[]){1, 2}, addresses, MPI_INT, &type);
    cs_block block = model_block(MPI_BOTTOM, 1, type);
    int packed[3];
    cs_pack(&block, 0, sizeof packed, packed);
    assert_memory_equal(packed, ((int[]){13, 10, 11}), sizeof packed);
    MPI_Type_free(&type);
}

static void streams_of_terabytes_are_entered_anywhere(void **state)
{
    (void)state;
    MPI_Datatype row;
    MPI_Datatype again;
    MPI_Type_vector(3, 1, 2, MPI_INT, &row);
    MPI_Type_create_resized(row, 0, 0, &again);
    int values[] = {1, 0, 2, 0, 3};
    cs_block block = model_block(values, INT64_C(1) << 40, again);
    int packed[5];
    cs_pack(&block, block.bytes - (int64_t)sizeof packed, sizeof packed, packed);
    assert_memory_equal(packed, ((int[]){2, 3, 1, 2, 3}), sizeof packed);
    MPI_Type_free(&row);
    MPI_Type_free(&again);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_types_pack_as_their_maps),
        cmocka_unit_test(random_types_copy_into_each_other),
        cmocka_unit_test(arrays_are_transposed),
        cmocka_unit_test(a_matrix_of_several_bands_is_transposed),
        cmocka_unit_test(deep_nests_are_packed_and_copied),
        cmocka_unit_test(runs_of_every_width_stay_in_bounds),
        cmocka_unit_test(absolute_addresses_count_from_bottom),
        cmocka_unit_test(streams_of_terabytes_are_entered_anywhere),
    };
    return cmocka_run_group_tests(tests, model_start, model_stop);
}
