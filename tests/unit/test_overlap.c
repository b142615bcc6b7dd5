/* Overlap tests against a map of who holds each byte, and on layouts that are far too large to walk. */
#include "type_model.h"

#include "datatype/overlap.h"

enum { MOST_BLOCKS = 6, REACH = 1 << 15, ORIGIN = 1 << 20, PEERS = 4096 };

/* No test reads the blocks, so any address will do. */
static char *at(int64_t offset)
{
    return cs_address(NULL, ORIGIN + offset);
}

typedef struct {
    int count;
    cs_block blocks[MOST_BLOCKS];
    unsigned char once[2 * REACH], twice[2 * REACH]; /* a bit for each block */
} scene;

static void add_block(scene *all, const model *type, int count, int64_t shift)
{
    const cs_type *decoded = model_decoded(type->handle);
    if (llabs(shift) + llabs(decoded->true_lower) + decoded->true_extent + count * llabs(type->extent) >=
        REACH)
        count = 0;
    int64_t *offsets = model_offsets(type, count);
    unsigned char bit = (unsigned char)(1 << all->count);
    for (int64_t i = 0; i < count * type->size; i++) {
        int64_t byte = REACH + shift + offsets[i];
        all->twice[byte] |= all->once[byte] & bit;
        all->once[byte] |= bit;
    }
    free(offsets);
    all->blocks[all->count++] = count ? model_block(at(shift), count, type->handle) : (cs_block){0};
}

static void check_clash(const scene *all, int first, int second, const char *address)
{
    int64_t byte = (int64_t)((uintptr_t)address - (uintptr_t)at(-REACH));
    assert_in_range(byte, 0, 2 * REACH - 1);
    assert_true(all->once[byte] >> first & 1);
    assert_true((first == second ? all->twice : all->once)[byte] >> second & 1);
}

/* Counts the verdicts in `seen`. */
static void check_scene(const scene *all, int seen[2])
{
    int split = model_draw(0, all->count);
    bool within = false;
    bool between = false;
    for (int byte = 0; byte < 2 * REACH; byte++) {
        int holders = all->once[byte];
        within |= all->twice[byte] || (holders & (holders - 1));
        between |= (holders >> split) && (holders & ((1 << split) - 1));
    }
    cs_clash clash;
    assert_int_equal(cs_overlap_within(all->blocks, all->count, &clash), within);
    if (within)
        check_clash(all, clash.first, clash.second, clash.address);
    assert_int_equal(cs_overlap_between(all->blocks, split, all->blocks + split, all->count - split, &clash),
                     between);
    if (between) {
        assert_in_range(clash.first, 0, split - 1);
        check_clash(all, clash.first, split + clash.second, clash.address);
    }
    seen[within]++;
}

/* Short runs under strides from a small set, so that blocks often interleave without meeting. */
static model sparse_lattice(const int *strides)
{
    model type = model_vector(1, model_draw(1, 3), 0, model_named(MPI_CHAR));
    for (int i = 0; i < 3; i++)
        if (model_draw(0, 2))
            type = model_vector(model_draw(1, 6), 1, model_draw(0, 5) ? strides[i] : -strides[i], type);
    return model_resized(model_draw(0, 1) ? strides[model_draw(0, 2)] : model_draw(-9, 9), type);
}

static void check_random_scenes(bool lattices)
{
    int seen[2] = {0, 0};
    for (int round = 0; round < 6000; round++) {
        scene *all = calloc(1, sizeof *all);
        int strides[3] = {model_draw(4, 30)};
        for (int i = 1; i < 3; i++)
            strides[i] = model_draw(0, 3) ? strides[i - 1] * model_draw(2, 8) : model_draw(4, 300);
        model types[MOST_BLOCKS];
        int count = model_draw(1, MOST_BLOCKS);
        for (int i = 0; i < count; i++) {
            types[i] = lattices ? sparse_lattice(strides) : model_random(model_draw(0, 2));
            add_block(all, &types[i], model_draw(0, 1) ? 1 : model_draw(0, 4), model_draw(-600, 600));
        }
        check_scene(all, seen);
        for (int i = 0; i < count; i++)
            model_free(&types[i]);
        free(all);
    }
    assert_true(seen[0] > 1000 && seen[1] > 1000);
}

static void random_types_agree_with_a_map(void **state)
{
    (void)state;
    check_random_scenes(false);
}

static void interleaved_lattices_agree_with_a_map(void **state)
{
    (void)state;
    check_random_scenes(true);
}

static void expect_clash(const cs_block *blocks, int count, int first, int second)
{
    cs_clash clash;
    assert_int_equal(cs_overlap_within(blocks, count, &clash), CS_OVERLAPPING);
    assert_int_equal(clash.first, first);
    assert_int_equal(clash.second, second);
}

static void expect_none(const cs_block *blocks, int count)
{
    cs_clash clash;
    assert_int_equal(cs_overlap_within(blocks, count, &clash), CS_DISJOINT);
    assert_int_equal(cs_overlap_between(blocks, count / 2, blocks + count / 2, count - count / 2, &clash),
                     CS_DISJOINT);
}

static void permuted_dense_blocks(void **state)
{
    (void)state;
    static cs_block blocks[PEERS];
    for (int64_t i = 0; i < PEERS; i++)
        blocks[i] = model_block(at(i * 77 % PEERS * 8000), 1000, MPI_DOUBLE);
    expect_none(blocks, PEERS);
    blocks[900].base = cs_address(blocks[7].base, 16);
    blocks[900].bytes = 8 * (blocks[900].count = 1);
    expect_clash(blocks, PEERS, 7, 900);
}

static void interleaved_columns(void **state)
{
    (void)state;
    static cs_block blocks[PEERS];
    MPI_Datatype column;
    MPI_Datatype resized;
    MPI_Type_vector(1000000, 1, 3 * PEERS, MPI_DOUBLE, &column);
    MPI_Type_create_resized(column, 0, sizeof(double), &resized);
    for (int64_t i = 0; i < PEERS; i++)
        blocks[i] = model_block(at(i * 24), 3, resized);
    expect_none(blocks, PEERS);
    blocks[PEERS - 1] = model_block(blocks[PEERS - 1].base, 4, resized); /* wraps into the next row */
    expect_clash(blocks, PEERS, 0, PEERS - 1);
    MPI_Type_free(&column);
    MPI_Type_free(&resized);
}

static cs_block tile_of_cube(const int grid[3], int peer, int surplus)
{
    enum { EDGE = 2048 };
    int subsizes[3];
    int starts[3];
    for (int d = 2; d >= 0; peer /= grid[d--]) {
        starts[d] = peer % grid[d] * EDGE / grid[d];
        subsizes[d] = (peer % grid[d] + 1) * EDGE / grid[d] - starts[d];
        if (grid[d] > 1) {
            subsizes[d] += surplus;
            surplus = 0;
        }
    }
    MPI_Datatype type;
    MPI_Type_create_subarray(3, (int[]){EDGE, EDGE, EDGE}, subsizes, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
    cs_block block = model_block(at(40), 1, type);
    cs_type_retain(block.type);
    MPI_Type_free(&type);
    return block;
}

static void tiles_of_a_cube(void **state)
{
    (void)state;
    static const int grids[][3] = {{700, 1, 1}, {1, 700, 1}, {1, 1, 700},
                                   {1, 30, 30}, {30, 1, 30}, {9, 10, 11}};
    static cs_block blocks[PEERS];
    for (size_t i = 0; i < CS_LENGTH(grids); i++) {
        int count = grids[i][0] * grids[i][1] * grids[i][2];
        for (int peer = 0; peer < count; peer++)
            blocks[peer] = tile_of_cube(grids[i], peer, 0);
        expect_none(blocks, count);
        cs_type_release(blocks[335].type);
        blocks[335] = tile_of_cube(grids[i], 335, 1);
        expect_clash(blocks, count, 335, 336);
        for (int peer = 0; peer < count; peer++)
            cs_type_release(blocks[peer].type);
    }
}

static void block_cyclic_shares_of_a_matrix(void **state)
{
    (void)state;
    enum { RANKS = 12 * 20 };
    MPI_Datatype types[RANKS];
    cs_block blocks[RANKS];
    for (int rank = 0; rank < RANKS; rank++) {
        MPI_Type_create_darray(RANKS, rank, 2, (int[]){20001, 30011},
                               (int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC}, (int[]){64, 48},
                               (int[]){12, 20}, MPI_ORDER_FORTRAN, MPI_DOUBLE, &types[rank]);
        blocks[rank] = model_block(at(0), 1, types[rank]);
    }
    expect_none(blocks, RANKS);
    blocks[100] = blocks[3];
    expect_clash(blocks, RANKS, 3, 100);
    for (int rank = 0; rank < RANKS; rank++)
        MPI_Type_free(&types[rank]);
}

static void fields_of_records(void **state)
{
    (void)state;
    MPI_Datatype fields;
    MPI_Datatype record;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 24}, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT},
                           &fields);
    MPI_Type_create_resized(fields, 0, 48, &record);
    cs_block blocks[] = {model_block(at(0), 1000000000, record), model_block(at(8), 1000000000, record)};
    expect_none(blocks, 2);
    blocks[1].base = at(48 * INT64_C(999999999) + 27);
    expect_clash(blocks, 2, 0, 1);
    MPI_Type_free(&fields);
    MPI_Type_free(&record);
}

static cs_overlap test_scattered_list(int count, bool repeat_one)
{
    int *indices = calloc((size_t)count, sizeof *indices);
    for (int64_t i = 0; i < count; i++)
        indices[i] = (int)(i * (i + 1) / 2 % count) * 2; /* a permutation, for a power of two */
    indices[count - 1] = indices[repeat_one ? 5 : count - 1];
    MPI_Datatype type;
    MPI_Type_create_indexed_block(count, 1, indices, MPI_INT, &type);
    cs_block block = model_block(at(0), 1, type);
    cs_clash clash;
    cs_overlap verdict = cs_overlap_within(&block, 1, &clash);
    MPI_Type_free(&type);
    free(indices);
    return verdict;
}

static void irregular_lists_are_walked_within_a_budget(void **state)
{
    (void)state;
    assert_int_equal(test_scattered_list(1 << 18, false), CS_DISJOINT);
    assert_int_equal(test_scattered_list(1 << 18, true), CS_OVERLAPPING);
    assert_int_equal(test_scattered_list(1 << 20, false), CS_OVERLAP_UNKNOWN);
}

static void bounds_past_64_bits_are_not_judged(void **state)
{
    (void)state;
    model type = model_resized(INT64_C(1) << 50, model_named(MPI_INT));
    cs_block blocks[] = {model_block(at(0), 1 << 20, type.handle), model_block(at(4), 1, MPI_INT)};
    cs_clash clash;
    assert_int_equal(cs_overlap_within(blocks, 2, &clash), CS_OVERLAP_UNKNOWN);
    assert_int_equal(cs_overlap_between(blocks, 1, blocks + 1, 1, &clash), CS_OVERLAP_UNKNOWN);
    model_free(&type);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_types_agree_with_a_map),
        cmocka_unit_test(interleaved_lattices_agree_with_a_map),
        cmocka_unit_test(permuted_dense_blocks),
        cmocka_unit_test(interleaved_columns),
        cmocka_unit_test(tiles_of_a_cube),
        cmocka_unit_test(block_cyclic_shares_of_a_matrix),
        cmocka_unit_test(fields_of_records),
        cmocka_unit_test(irregular_lists_are_walked_within_a_budget),
        cmocka_unit_test(bounds_past_64_bits_are_not_judged),
    };
    return cmocka_run_group_tests(tests, model_start, model_stop);
}
