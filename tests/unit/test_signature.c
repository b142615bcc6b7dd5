/* Checksums and the comparison of signatures, against a comparison byte by byte. */
#include "type_model.h"

#include "datatype/signature.h"

typedef struct {
    const model *type;
    int64_t element;
    int byte; /* within the element */
} reader;

static const model_basic *current(const reader *place)
{
    return place->type->entries[place->element % place->type->count].basic;
}

static void step(reader *place)
{
    if (++place->byte == current(place)->size) {
        place->byte = 0;
        place->element++;
    }
}

static bool same_element(const reader *a, const reader *b)
{
    return current(a) == current(b) && a->byte == b->byte;
}

static bool same_storage(const reader *a, const reader *b)
{
    int size = current(a)->size / current(a)->values;
    return current(a)->storage == current(b)->storage && size == current(b)->size / current(b)->values &&
           a->byte % size == b->byte % size;
}

static cs_likeness judge(const reader *a, const reader *b)
{
    if (same_element(a, b) || current(a)->storage == 'p' || current(b)->storage == 'p')
        return CS_SIGNATURES_MATCH;
    if (same_storage(a, b) || current(a)->storage == 'b' || current(b)->storage == 'b')
        return CS_SIGNATURES_ALIAS;
    return CS_SIGNATURES_DIFFER;
}

typedef struct {
    cs_parting parting;
    bool exact, representation;
} finding;

static finding compare_bytes(const model *first, const model *second, int64_t bytes)
{
    finding found = {.exact = true, .representation = true};
    reader a = {first, 0, 0};
    reader b = {second, 0, 0};
    for (int64_t byte = 0; byte < bytes; byte++, step(&a), step(&b)) {
        found.exact &= same_element(&a, &b);
        found.representation &= same_storage(&a, &b);
        if (judge(&a, &b) > found.parting.likeness)
            found.parting =
                (cs_parting){judge(&a, &b), byte, a.element, current(&a)->name, current(&b)->name};
    }
    return found;
}

/* On a copy of one signature, as another rank would. */
static cs_parting compare(MPI_Datatype first, MPI_Datatype second, int64_t bytes)
{
    size_t size = 0;
    const void *original = cs_signature_of(model_decoded(first), &size);
    void *copy = memcpy(malloc(size), original, size);
    cs_parting parting = cs_signatures_compare(copy, cs_signature_of(model_decoded(second), &size), bytes);
    free(copy);
    return parting;
}

static void expect_parting(cs_parting got, cs_parting wanted)
{
    assert_int_equal(got.likeness, wanted.likeness);
    if (wanted.likeness == CS_SIGNATURES_MATCH)
        return;
    assert_int_equal(got.byte, wanted.byte);
    assert_int_equal(got.element, wanted.element);
    assert_string_equal(got.first, wanted.first);
    assert_string_equal(got.second, wanted.second);
}

static void check_pair(const model *first, const model *second, int seen[3])
{
    const cs_type *a = model_decoded(first->handle);
    const cs_type *b = model_decoded(second->handle);
    /* Two periodic words that agree this far agree for ever. */
    finding whole = compare_bytes(first, second, first->size + second->size);
    assert_int_equal(a->exact == b->exact, whole.exact);
    assert_int_equal(a->representation == b->representation, whole.representation);

    int64_t bytes = model_draw(1, (int)(4 * (first->size + second->size)));
    cs_parting wanted = compare_bytes(first, second, bytes).parting;
    expect_parting(compare(first->handle, second->handle, bytes), wanted);
    seen[wanted.likeness]++;
}

static void check_flags(const model *type)
{
    unsigned flags = 0;
    for (int64_t i = 0; i < type->count; i++) {
        flags |= type->entries[i].basic->storage == 'b' ? CS_TYPE_HAS_BYTE : 0;
        flags |= type->entries[i].basic->storage == 'p' ? CS_TYPE_HAS_PACKED : 0;
    }
    assert_int_equal(model_decoded(type->handle)->flags & (CS_TYPE_HAS_BYTE | CS_TYPE_HAS_PACKED), flags);
}

/* Elements [first, end) of the type's repeated signature, grouped anew, and a few of another type. */
static model regroup(const model *type, int64_t first, int64_t end, int odds)
{
    const model_basic *basic = type->entries[first % type->count].basic;
    if (end - first == 1)
        return model_draw(0, odds) ? model_named(basic->handle) : model_random(0);
    int64_t middle = model_draw((int)first + 1, (int)end - 1);
    model halves[] = {regroup(type, first, middle, odds), regroup(type, middle, end, odds)};
    return model_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, halves[0].size}, halves);
}

static void random_signatures_compare_as_their_bytes(void **state)
{
    (void)state;
    int seen[3] = {0};
    for (int round = 0; round < 8000; round++) {
        model first = model_random(model_draw(0, 3));
        check_flags(&first);
        bool related = first.count > 0 && first.count < 40 && model_draw(0, 3);
        int64_t length = first.count * model_draw(1, 2) + (model_draw(0, 5) == 0);
        model second = related ? regroup(&first, 0, length, 2 * (int)length) : model_random(model_draw(0, 2));
        if (first.size && second.size) {
            check_pair(&first, &second, seen);
            check_pair(&second, &first, seen);
        }
        model_free(&first);
        model_free(&second);
    }
    assert_true(seen[0] > 500 && seen[1] > 500 && seen[2] > 500);
}

static void names_of_one_representation_are_aliases(void **state)
{
    (void)state;
    static const struct {
        MPI_Datatype first, second;
        cs_likeness likeness;
    } pairs[] = {
        {MPI_2INT, MPI_INT, CS_SIGNATURES_MATCH},
        {MPI_2REAL, MPI_REAL, CS_SIGNATURES_MATCH},
        {MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, CS_SIGNATURES_MATCH},
        {MPI_LONG_LONG, MPI_LONG_LONG_INT, CS_SIGNATURES_MATCH},
        {MPI_C_COMPLEX, MPI_C_FLOAT_COMPLEX, CS_SIGNATURES_MATCH},
        {MPI_LONG_LONG, MPI_UINT64_T, CS_SIGNATURES_ALIAS},
        {MPI_INT, MPI_INTEGER, CS_SIGNATURES_ALIAS},
        {MPI_CHARACTER, MPI_UINT8_T, CS_SIGNATURES_ALIAS},
        {MPI_DOUBLE, MPI_DOUBLE_PRECISION, CS_SIGNATURES_ALIAS},
        {MPI_DOUBLE, MPI_DOUBLE_COMPLEX, CS_SIGNATURES_ALIAS},
        {MPI_C_BOOL, MPI_CXX_BOOL, CS_SIGNATURES_ALIAS},
        {MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX, CS_SIGNATURES_ALIAS},
        {MPI_INT, MPI_FLOAT, CS_SIGNATURES_DIFFER},
        {MPI_INT, MPI_INT64_T, CS_SIGNATURES_DIFFER},
        {MPI_DOUBLE, MPI_COMPLEX, CS_SIGNATURES_DIFFER},
        {MPI_LOGICAL, MPI_INTEGER, CS_SIGNATURES_DIFFER},
        {MPI_FLOAT_INT, MPI_2REAL, CS_SIGNATURES_DIFFER},
#ifdef MPI_REAL16
        {MPI_LONG_DOUBLE, MPI_REAL16, CS_SIGNATURES_DIFFER},
#endif
    };
    for (size_t i = 0; i < CS_LENGTH(pairs); i++) {
        if (pairs[i].second == MPI_DATATYPE_NULL)
            continue;
        const cs_type *a = model_decoded(pairs[i].first);
        const cs_type *b = model_decoded(pairs[i].second);
        assert_int_equal(compare(pairs[i].first, pairs[i].second, 64).likeness, pairs[i].likeness);
        assert_int_equal(a->exact == b->exact, pairs[i].likeness == CS_SIGNATURES_MATCH);
        assert_int_equal(a->representation == b->representation, pairs[i].likeness != CS_SIGNATURES_DIFFER);
    }
}

/* Uses up `many`, which is derived. */
static MPI_Datatype enclose(int heads, MPI_Datatype head, int count, MPI_Datatype many, MPI_Datatype tail)
{
    MPI_Datatype type;
    MPI_Type_create_struct(3, (int[]){heads, count, 1}, (MPI_Aint[]){0, 16, -16},
                           (MPI_Datatype[]){head, many, tail}, &type);
    MPI_Type_free(&many);
    return type;
}

static MPI_Datatype pair_of(MPI_Datatype first, MPI_Datatype second)
{
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){first, second}, &type);
    return type;
}

static void billions_of_elements_are_skipped_by_their_period(void **state)
{
    (void)state;
    const int64_t count = 2000000000;
    MPI_Datatype pair = pair_of(MPI_INT, MPI_DOUBLE);
    MPI_Datatype shifted = enclose(1, MPI_INT, (int)count, pair_of(MPI_DOUBLE, MPI_INT), MPI_DOUBLE);
    MPI_Datatype wrong = enclose(1, MPI_INT, (int)count, pair_of(MPI_DOUBLE, MPI_INT), MPI_INT64_T);
    MPI_Datatype loose = enclose(4, MPI_BYTE, (int)count, pair_of(MPI_DOUBLE, MPI_UNSIGNED), MPI_INT64_T);
    int64_t bytes = 12 * (count + 1);
    cs_parting last = {CS_SIGNATURES_DIFFER, bytes - 8, 2 * count + 1, "MPI_DOUBLE", "MPI_INT64_T"};
    assert_int_equal(model_decoded(pair)->exact, model_decoded(shifted)->exact);
    assert_int_equal(compare(pair, shifted, 1000 * bytes).likeness, CS_SIGNATURES_MATCH);
    expect_parting(compare(pair, wrong, bytes), last);
    expect_parting(compare(shifted, loose, bytes), last);
    assert_int_equal(compare(pair, wrong, bytes - 8).likeness, CS_SIGNATURES_MATCH);
    assert_int_equal(compare(MPI_PACKED, wrong, bytes).likeness, CS_SIGNATURES_MATCH);
    expect_parting(compare(pair, loose, bytes - 8),
                   (cs_parting){CS_SIGNATURES_ALIAS, 0, 0, "MPI_INT", "MPI_BYTE"});
    MPI_Type_free(&pair);
    MPI_Type_free(&shifted);
    MPI_Type_free(&wrong);
    MPI_Type_free(&loose);
}

/* Ints and floats in turn, ending in `last`. */
static MPI_Datatype long_struct(int count, MPI_Datatype last)
{
    int *lengths = calloc((size_t)count, sizeof *lengths);
    MPI_Aint *offsets = calloc((size_t)count, sizeof *offsets);
    MPI_Datatype *members = calloc((size_t)count, sizeof(MPI_Datatype));
    for (int i = 0; i < count; i++) {
        lengths[i] = 1;
        offsets[i] = 4 * (MPI_Aint)i;
        members[i] = i % 2 ? MPI_FLOAT : MPI_INT;
    }
    members[count - 1] = last;
    MPI_Datatype type;
    MPI_Type_create_struct(count, lengths, offsets, members, &type);
    free(lengths);
    free(offsets);
    free(members);
    return type;
}

static void past_the_budget_the_checksums_decide(void **state)
{
    (void)state;
    const int count = CS_SIGNATURE_STEPS / 2 + 100;
    MPI_Datatype first = long_struct(count, MPI_FLOAT);
    MPI_Datatype second = long_struct(count, MPI_INT);
    cs_parting parting = compare(first, second, 4 * (int64_t)count);
    assert_int_equal(parting.likeness, CS_SIGNATURES_DIFFER);
    assert_null(parting.first);
    assert_int_equal(compare(first, second, 4 * (int64_t)count - 4).likeness, CS_SIGNATURES_MATCH);
    MPI_Type_free(&first);
    MPI_Type_free(&second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_signatures_compare_as_their_bytes),
        cmocka_unit_test(names_of_one_representation_are_aliases),
        cmocka_unit_test(billions_of_elements_are_skipped_by_their_period),
        cmocka_unit_test(past_the_budget_the_checksums_decide),
    };
    return cmocka_run_group_tests(tests, model_start, model_stop);
}
