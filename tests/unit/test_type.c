/* Looking types up, their lifetime, their compactness and their spelling. MPI's errors stay fatal here, so a
 * lookup that reached the program's handler would end the test. */
#include "type_model.h"

#include <pthread.h>
#include <unistd.h>

#include "base/threads.h"
#include "datatype/basic.h"
#include "datatype/contents.h"
#include "datatype/layout.h"

static cs_type_status status_of(MPI_Datatype handle)
{
    const cs_type *type = NULL;
    return cs_type_find(handle, &type);
}

static void only_committed_types_are_found(void **state)
{
    (void)state;
    assert_int_equal(status_of(MPI_DATATYPE_NULL), CS_TYPE_NULL);
    assert_int_equal(status_of((MPI_Datatype)0), CS_TYPE_NULL);
    MPI_Datatype type;
    MPI_Datatype copy;
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    assert_int_equal(status_of(type), CS_TYPE_UNCOMMITTED);
    MPI_Type_commit(&type);
    assert_int_equal(status_of(type), CS_TYPE_OK);
    MPI_Type_dup(type, &copy);
    assert_int_equal(status_of(copy), CS_TYPE_OK);
    assert_int_not_equal(model_decoded(type)->serial, model_decoded(copy)->serial);
    MPI_Type_free(&type);
    assert_int_equal(model_decoded(copy)->true_extent, 12);
    MPI_Type_free(&copy);
}

static const cs_type *decode_vector(int stride, MPI_Datatype element, MPI_Datatype *handle)
{
    MPI_Type_vector(3, 1, stride, element, handle);
    assert_int_equal(status_of(*handle), CS_TYPE_UNCOMMITTED);
    MPI_Type_commit(handle);
    const cs_type *type = model_decoded(*handle);
    assert_true(type->handle == *handle);
    return type;
}

static void a_freed_type_serves_only_for_one_that_is_made_alike(void **state)
{
    (void)state;
    MPI_Datatype handle, twin;
    const cs_type first = *decode_vector(2, MPI_INT, &handle);
    MPI_Type_free(&handle);
    assert_int_equal(decode_vector(2, MPI_INT, &handle)->serial, first.serial);
    assert_int_not_equal(decode_vector(2, MPI_INT, &twin)->serial, first.serial);
    MPI_Type_free(&twin);
    MPI_Type_free(&handle);
    assert_int_not_equal(decode_vector(2, MPI_FLOAT, &handle)->exact, first.exact);
    MPI_Type_free(&handle);
    for (int stride = 1; stride < 5000; stride++) {
        assert_int_equal(decode_vector(stride, MPI_INT, &handle)->true_extent,
                         (2 * stride + 1) * (int)sizeof(int));
        MPI_Type_free(&handle);
    }
}

static void types_from_a_view_are_committed(void **state)
{
    (void)state;
    char path[] = "view-XXXXXX";
    close(mkstemp(path));
    MPI_File file;
    assert_int_equal(
        MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file),
        0);
    model type = model_vector(2, 1, 8, model_named(MPI_INT));
    MPI_File_set_view(file, 0, MPI_INT, type.handle, "native", MPI_INFO_NULL);
    model_free(&type);
    MPI_Offset displacement = 0;
    MPI_Datatype etype;
    MPI_Datatype filetype;
    char representation[MPI_MAX_DATAREP_STRING];
    MPI_File_get_view(file, &displacement, &etype, &filetype, representation);
    MPI_File_close(&file);
    assert_int_equal(status_of(filetype), CS_TYPE_OK);
    assert_int_equal(model_decoded(filetype)->true_extent, 12);
    MPI_Type_free(&filetype);
}

static void every_named_type_is_decoded(void **state)
{
    (void)state;
    for (int i = CS_BASIC_F90_COMPLEX + 1; i < cs_basic_count; i++) {
        int size = 0;
        if (cs_basics[i].handle != MPI_DATATYPE_NULL)
            MPI_Type_size(cs_basics[i].handle, &size);
        if (size == 0) /* Open MPI 5 may define MPI_COMPLEX32 so, and then refuses it in every call */
            continue;
        const cs_type *type = model_decoded(cs_basics[i].handle);
        MPI_Count lower = 0;
        MPI_Count extent = 0;
        MPI_Type_get_true_extent_x(type->handle, &lower, &extent);
        assert_int_equal(type->true_extent, extent);
        assert_true(type->flags & CS_TYPE_PREDEFINED);
        assert_int_equal(!!(type->flags & CS_TYPE_DENSE), type->size == type->extent);
    }
}

static void f90_types_are_predefined(void **state)
{
    (void)state;
    MPI_Datatype kinds[3];
    MPI_Type_create_f90_integer(9, &kinds[0]);
    MPI_Type_create_f90_real(15, MPI_UNDEFINED, &kinds[1]);
    MPI_Type_create_f90_complex(6, MPI_UNDEFINED, &kinds[2]);
    const MPI_Datatype twins[] = {MPI_INT32_T, MPI_DOUBLE, MPI_C_FLOAT_COMPLEX};
    for (int i = 0; i < 3; i++) {
        MPI_Datatype many;
        MPI_Type_contiguous(3, kinds[i], &many);
        assert_int_equal(model_decoded(many)->exact, model_decoded(kinds[i])->exact);
        MPI_Type_free(&many);
        assert_int_equal(model_decoded(kinds[i])->flags, CS_TYPE_PREDEFINED | CS_TYPE_DENSE);
        assert_int_equal(model_decoded(kinds[i])->representation, model_decoded(twins[i])->representation);
    }
}

/* Makes and frees more types than the front cache holds. Returns how many lookups were wrong. */
static void *churn(void *wrong)
{
    enum { TYPES = 4000 };
    MPI_Datatype types[TYPES];
    for (int round = 1; round <= 3; round++) {
        for (int i = 0; i < TYPES; i++) {
            MPI_Type_contiguous(i + round, MPI_CHAR, &types[i]);
            MPI_Type_commit(&types[i]);
        }
        for (int i = 0; i < 3 * TYPES; i++) {
            const cs_type *type = NULL;
            *(int *)wrong += cs_type_find(types[i % TYPES], &type) || type->size != i % TYPES + round;
            *(int *)wrong += cs_type_find(MPI_SHORT, &type) || type->size != sizeof(short);
        }
        for (int i = 0; i < TYPES; i++)
            MPI_Type_free(&types[i]);
    }
    return NULL;
}

static void reused_handles_are_decoded_anew_in_any_thread(void **state)
{
    (void)state;
    pthread_t threads[3];
    int wrong[3] = {0};
    cs_threaded = true;
    for (int i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, churn, &wrong[i]), 0);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(wrong[0] + wrong[1] + wrong[2], 0);
}

static void the_library_says_which_operations_fit(void **state)
{
    (void)state;
    for (int again = 0; again < 2; again++) {
        assert_true(cs_type_takes_op(model_decoded(MPI_INT), MPI_SUM));
        assert_true(cs_type_takes_op(model_decoded(MPI_CHAR), MPI_SUM));
        assert_true(cs_type_takes_op(model_decoded(MPI_DOUBLE_INT), MPI_MAXLOC));
        assert_false(cs_type_takes_op(model_decoded(MPI_DOUBLE_INT), MPI_SUM));
        assert_false(cs_type_takes_op(model_decoded(MPI_DOUBLE), MPI_BXOR));
        assert_false(cs_type_takes_op(model_decoded(MPI_INT), MPI_REPLACE));
        assert_false(cs_type_takes_op(model_decoded(MPI_INT), MPI_OP_NULL));
    }
}

/* Frees the type. */
static void expect_nodes(MPI_Datatype handle, int64_t size, int nodes)
{
    const cs_layout *layout = model_decoded(handle)->layout;
    assert_int_equal(layout->root.size, size);
    assert_in_range(layout->bytes, sizeof *layout, sizeof *layout + (size_t)nodes * sizeof(cs_node));
    MPI_Type_free(&handle);
}

static void regular_types_stay_compact(void **state)
{
    (void)state;
    MPI_Datatype type;
    MPI_Type_create_subarray(3, (int[]){4096, 4096, 4096}, (int[]){2000, 2000, 2000}, (int[]){1, 2, 3},
                             MPI_ORDER_C, MPI_DOUBLE, &type);
    expect_nodes(type, INT64_C(64000000000), 2);
    MPI_Type_vector(1000, 7, 7, MPI_2INT, &type);
    expect_nodes(type, 56000, 0);
    int indices[6000];
    for (int i = 0; i < 6000; i++)
        indices[i] = i / 60 * 1000 + i % 60 * 3;
    MPI_Type_create_indexed_block(6000, 2, indices, MPI_INT, &type);
    expect_nodes(type, 48000, 2);
}

static void nesting_has_a_limit(void **state)
{
    (void)state;
    model type = model_named(MPI_INT);
    for (int depth = 0; depth < CS_NESTING_LIMIT; depth++)
        type = model_vector(1, 1, 0, type);
    assert_int_equal(status_of(type.handle), CS_TYPE_OK);
    type = model_vector(1, 1, 0, type);
    assert_int_equal(status_of(type.handle), CS_TYPE_UNDECODED);
    model_free(&type);
}

static void expect_spelling(MPI_Datatype handle, size_t capacity, const char *wanted)
{
    char *text = malloc(capacity);
    cs_type_spell(handle, text, capacity);
    assert_string_equal(text, wanted);
    free(text);
}

static void types_are_spelled_as_they_were_built(void **state)
{
    (void)state;
    expect_spelling(MPI_INT, 8, "MPI_INT");
    expect_spelling(MPI_DATATYPE_NULL, 80, "MPI_DATATYPE_NULL");
    MPI_Datatype types[5];
    MPI_Type_vector(4, 1, 8, MPI_DOUBLE, &types[0]);
    MPI_Type_create_resized(types[0], 0, 8, &types[1]);
    expect_spelling(types[1], 80, "resized(vector(4, 1, 8, MPI_DOUBLE), 0, 8)");
    expect_spelling(types[1], 16, "resized(vect...");
    MPI_Type_set_name(types[0], "spaltenma\u00df");
    expect_spelling(types[0], 15, "\"spaltenma...");
    MPI_Type_create_struct(2, (int[]){1, 3}, (MPI_Aint[]){-4, 8}, (MPI_Datatype[]){MPI_2INT, types[0]},
                           &types[2]);
    expect_spelling(
        types[2], 200,
        "struct(2, {1, 3}, {-4, 8}, {MPI_2INT, \"spaltenma\u00df\" = vector(4, 1, 8, MPI_DOUBLE)})");
    MPI_Type_create_indexed_block(7, 1, (int[]){9, 8, 7, 6, 5, 4, 3}, MPI_CHAR, &types[3]);
    expect_spelling(types[3], 200, "indexed_block(7, 1, {9, 8, 7, 6, 5, 4, ...}, MPI_CHAR)");
    MPI_Type_create_darray(4, 1, 2, (int[]){8, 9}, (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
                           (int[]){MPI_DISTRIBUTE_DFLT_DARG, 2}, (int[]){2, 2}, MPI_ORDER_C, MPI_INT,
                           &types[4]);
    expect_spelling(types[4], 200,
                    "darray(4, 1, 2, {8, 9}, {block, cyclic}, {default, 2}, {2, 2}, MPI_ORDER_C, MPI_INT)");
    for (size_t i = 0; i < CS_LENGTH(types); i++)
        MPI_Type_free(&types[i]);
}

/* Open MPI defines the name only to refuse it. */
#if defined(MPI_UB) && !defined(OPEN_MPI)
static void bound_markers_hold_no_data(void **state)
{
    (void)state;
    MPI_Datatype type;
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-4, 0, 20},
                           (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, &type);
    assert_int_equal(model_decoded(type)->extent, 24);
    assert_int_equal(model_decoded(type)->exact, model_decoded(MPI_INT)->exact);
    expect_nodes(type, 4, 0);
}
#endif

#if MPI_VERSION >= 4
static void large_count_constructors_decode(void **state)
{
    (void)state;
    const MPI_Count many = INT64_C(5000000000);
    MPI_Datatype type;
    MPI_Type_vector_c(many, 2, 3, MPI_CHAR, &type);
    expect_nodes(type, 2 * many, 1);
    MPI_Type_create_subarray_c(2, (MPI_Count[]){4, many}, (MPI_Count[]){2, 3}, (MPI_Count[]){1, 7},
                               MPI_ORDER_C, MPI_CHAR, &type);
    assert_int_equal(model_decoded(type)->true_lower, many + 7);
    expect_nodes(type, 6, 1);
    MPI_Type_create_darray_c(2, 1, 1, (MPI_Count[]){100}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){5},
                             (int[]){2}, MPI_ORDER_C, MPI_CHAR, &type);
    assert_int_equal(model_decoded(type)->true_lower, 5);
    expect_nodes(type, 50, 1);
    MPI_Type_create_struct_c(2, (MPI_Count[]){many, 1}, (MPI_Count[]){0, many},
                             (MPI_Datatype[]){MPI_CHAR, MPI_INT}, &type);
    expect_nodes(type, many + 4, 0);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_committed_types_are_found),
        cmocka_unit_test(a_freed_type_serves_only_for_one_that_is_made_alike),
        cmocka_unit_test(types_from_a_view_are_committed),
        cmocka_unit_test(every_named_type_is_decoded),
        cmocka_unit_test(f90_types_are_predefined),
        cmocka_unit_test(reused_handles_are_decoded_anew_in_any_thread),
        cmocka_unit_test(the_library_says_which_operations_fit),
        cmocka_unit_test(regular_types_stay_compact),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(types_are_spelled_as_they_were_built),
#if defined(MPI_UB) && !defined(OPEN_MPI)
        cmocka_unit_test(bound_markers_hold_no_data),
#endif
#if MPI_VERSION >= 4
        cmocka_unit_test(large_count_constructors_decode),
#endif
    };
    return cmocka_run_group_tests(tests, model_start, model_stop);
}
