/* Every reduction kernel that this processor can run, against scalar code. */
#include "type_model.h"

#include <math.h>

#include "datatype/kernel.h"
#include "datatype/processor.h"

enum { MOST_BYTES = 300 * 16, GUARD = 16 };

static const MPI_Op operations[] = {MPI_SUM, MPI_PROD, MPI_MAX,  MPI_MIN, MPI_LAND,
                                    MPI_LOR, MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR};

/* Which of `operations` have a kernel. */
enum { ARITHMETIC = 0x3, ORDER = 0xc, LOGICAL = 0x70, BITWISE = 0x380, ALL = 0x3ff };

typedef struct {
    MPI_Datatype handle;
    char kind; /* s, u, r or c: signed, unsigned, real or complex */
    int operations;
} subject;

static const subject subjects[] = {
    {MPI_SIGNED_CHAR, 's', ALL},
    {MPI_SHORT, 's', ALL},
    {MPI_INT, 's', ALL},
    {MPI_LONG, 's', ALL},
    {MPI_INT64_T, 's', ALL},
    {MPI_INTEGER, 's', ALL},
    {MPI_UNSIGNED_CHAR, 'u', ALL},
    {MPI_UINT16_T, 'u', ALL},
    {MPI_UNSIGNED, 'u', ALL},
    {MPI_UNSIGNED_LONG_LONG, 'u', ALL},
    {MPI_FLOAT, 'r', ARITHMETIC | ORDER},
    {MPI_DOUBLE, 'r', ARITHMETIC | ORDER},
    {MPI_DOUBLE_PRECISION, 'r', ARITHMETIC | ORDER},
    {MPI_C_FLOAT_COMPLEX, 'c', ARITHMETIC},
    {MPI_DOUBLE_COMPLEX, 'c', ARITHMETIC},
    {MPI_C_BOOL, 'u', LOGICAL},
    {MPI_BYTE, 'u', BITWISE},
    {MPI_LOGICAL, 'u', 0},
    {MPI_LONG_DOUBLE, 'r', 0},
    {MPI_2INT, 's', 0},
};

static uint64_t load_integer(const char *from, int64_t size)
{
    union {
        uint8_t one;
        uint16_t two;
        uint32_t four;
        uint64_t eight;
    } value;
    memcpy(&value, from, (size_t)size);
    if (size <= 2)
        return size == 1 ? value.one : value.two;
    return size == 4 ? value.four : value.eight;
}

static void check_integer(size_t op, bool is_signed, int64_t size, const char *out, const char *left,
                          const char *right)
{
    uint64_t a = load_integer(left, size);
    uint64_t b = load_integer(right, size);
    uint64_t sign = is_signed ? UINT64_C(1) << (8 * size - 1) : 0;
    bool above = (a ^ sign) > (b ^ sign);
    uint64_t results[] = {a + b,  a * b,    above ? a : b, above ? b : a, a && b,
                          a || b, !a != !b, a & b,         a | b,         a ^ b};
    assert_int_equal(load_integer(out, size), results[op] & (UINT64_MAX >> (64 - 8 * size)));
}

static double load_real(const char *from, int64_t size)
{
    union {
        float narrow;
        double wide;
    } value;
    memcpy(&value, from, (size_t)size);
    return size == sizeof(float) ? value.narrow : value.wide;
}

/* A sum or product of floats is the same when it is rounded to double first. */
static double round_to(int64_t size, double value)
{
    return size == sizeof(float) ? (float)value : value;
}

static void expect_real(const char *out, int64_t size, double wanted)
{
    double got = load_real(out, size);
    assert_true(isnan(wanted) ? isnan(got) : got == round_to(size, wanted));
}

static void check_real(size_t op, int64_t size, const char *out, const char *left, const char *right)
{
    double a = load_real(left, size);
    double b = load_real(right, size);
    double results[] = {a + b, a * b, a > b ? a : b, a < b ? a : b};
    expect_real(out, size, results[op]);
}

static void check_complex(size_t op, int64_t half, const char *out, const char *left, const char *right)
{
    double a = load_real(left, half);
    double b = load_real(left + half, half);
    double c = load_real(right, half);
    double d = load_real(right + half, half);
    volatile double products[] = {round_to(half, a * c), round_to(half, b * d), round_to(half, a * d),
                                  round_to(half, b * c)};
    expect_real(out, half, op == 0 ? a + c : products[0] - products[1]);
    expect_real(out + half, half, op == 0 ? b + d : products[2] + products[3]);
}

static void fill(char *values, char kind, int64_t size, int64_t bytes)
{
    size /= kind == 'c' ? 2 : 1;
    for (char *value = values; value < values + bytes; value += size) {
        double real = kind == 'r' && model_draw(0, 20) == 0 ? NAN : model_draw(-99999, 99999) / 7.0;
        bool zero = model_draw(0, 3) == 0;
        for (int64_t byte = 0; byte < size; byte++)
            value[byte] = (char)(zero || model_draw(0, 2) == 0 ? 0 : model_draw(0, 255));
        if (kind == 'r' || kind == 'c')
            memcpy(value, size == sizeof(float) ? (void *)&(float){(float)real} : &real, (size_t)size);
    }
}

/* `place` says where the result goes: over the left side, over the right, or apart. */
static void check_kernel(cs_kernel *kernel, size_t op, char kind, int64_t size, int place)
{
    static char memory[3][MOST_BYTES + 2 * GUARD];
    static char before[3][MOST_BYTES + 2 * GUARD];
    int64_t bytes = size * model_draw(0, model_draw(0, 1) ? 20 : 300);
    int starts[] = {model_draw(0, GUARD), model_draw(0, GUARD), model_draw(0, GUARD)};
    memset(memory, 0x5a, sizeof memory);
    for (int i = 0; i < 2; i++)
        fill(memory[i] + starts[i], kind, size, bytes);
    memcpy(before, memory, sizeof memory);

    char *out = memory[place] + starts[place];
    kernel(out, memory[0] + starts[0], memory[1] + starts[1], bytes / size);
    for (int64_t at = 0; at < bytes; at += size) {
        const char *left = before[0] + starts[0] + at;
        const char *right = before[1] + starts[1] + at;
        if (kind == 'c')
            check_complex(op, size / 2, out + at, left, right);
        else if (kind == 'r')
            check_real(op, size, out + at, left, right);
        else
            check_integer(op, kind == 's', size, out + at, left, right);
    }
    memcpy(before[place] + starts[place], out, (size_t)bytes);
    assert_int_equal(memcmp(before, memory, sizeof memory), 0);
}

static void check_subject(const subject *tested)
{
    const cs_type *type = model_decoded(tested->handle);
    for (size_t op = 0; op < CS_LENGTH(operations); op++) {
        cs_kernel *kernel = cs_kernel_find(cs_op_number(operations[op]), type);
        assert_int_equal(kernel != NULL, tested->operations >> op & 1);
        for (int round = 0; kernel && round < 30; round++)
            check_kernel(kernel, op, tested->kind, type->size, round % 3);
    }
    assert_null(cs_kernel_find(0, type));
    assert_null(cs_kernel_find(cs_op_number(MPI_MAXLOC), type));
}

static void kernels_agree_with_scalar_code(void **state)
{
    (void)state;
    for (cs_vectors vectors = CS_VECTORS_PLAIN; vectors <= cs_vectors_best(); vectors++) {
        cs_vectors_in_use = vectors;
        for (size_t i = 0; i < CS_LENGTH(subjects); i++)
            check_subject(&subjects[i]);
    }
}

static void derived_types_have_no_kernel(void **state)
{
    (void)state;
    MPI_Datatype type;
    MPI_Type_contiguous(1, MPI_INT, &type);
    assert_null(cs_kernel_find(cs_op_number(MPI_SUM), model_decoded(type)));
    MPI_Type_free(&type);
}

static void operations_have_names(void **state)
{
    (void)state;
    assert_string_equal(cs_op_name(cs_op_number(MPI_SUM)), "MPI_SUM");
    assert_string_equal(cs_op_name(cs_op_number(MPI_NO_OP)), "MPI_NO_OP");
    assert_int_equal(cs_op_number(MPI_OP_NULL), 0);
    assert_string_equal(cs_op_name(0), "a user-defined operation");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_agree_with_scalar_code),
        cmocka_unit_test(derived_types_have_no_kernel),
        cmocka_unit_test(operations_have_names),
    };
    return cmocka_run_group_tests(tests, model_start, model_stop);
}
