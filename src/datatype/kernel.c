/* Each kernel is one plain loop, which the compiler vectorises once for each set of instructions. A kernel
 * does one operation for each value, so all variants round alike. */
#include "datatype/kernel.h"

#include "base/number.h"
#include "datatype/processor.h"

/* clang-format off */
#define OPERATIONS(X) \
    X(SUM) X(MAX) X(MIN) X(PROD) X(LAND) X(LOR) X(LXOR) X(BAND) X(BOR) X(BXOR) X(MAXLOC) X(MINLOC) \
    X(REPLACE) X(NO_OP)
#define OP_NUMBER(name) OP_##name,
#define OP_ROW(name) {MPI_##name, "MPI_" #name},

enum { OP_USER, OPERATIONS(OP_NUMBER) OP_LIMIT };
_Static_assert((int)OP_LIMIT == (int)CS_OP_NUMBERS, "CS_OP_NUMBERS is out of date");

static const struct {
    MPI_Op handle;
    const char *name;
} operations[] = {{MPI_OP_NULL, "a user-defined operation"}, OPERATIONS(OP_ROW)};

/* X(variant, name, C type, values in an element, the result for a and b). Signed integers share the unsigned
 * kernels wherever the sign makes no difference, so that overflow wraps. */
#define INTEGER_KERNELS(X, variant, bits) \
    X(variant, sum_##bits, uint##bits##_t, 1, a + b) \
    X(variant, product_##bits, uint##bits##_t, 1, 1U * a * b) \
    X(variant, both_##bits, uint##bits##_t, 1, (a != 0) & (b != 0)) \
    X(variant, either_##bits, uint##bits##_t, 1, (a | b) != 0) \
    X(variant, one_##bits, uint##bits##_t, 1, (a != 0) != (b != 0)) \
    X(variant, and_##bits, uint8_t, (bits) / 8, a & b) \
    X(variant, or_##bits, uint8_t, (bits) / 8, a | b) \
    X(variant, xor_##bits, uint8_t, (bits) / 8, a ^ b) \
    ORDER_KERNELS(X, variant, int##bits##_t) \
    ORDER_KERNELS(X, variant, uint##bits##_t)
#define ORDER_KERNELS(X, variant, type) \
    X(variant, max_##type, type, 1, a > b ? a : b) \
    X(variant, min_##type, type, 1, a < b ? a : b)
#define REAL_KERNELS(X, variant, type) \
    X(variant, sum_##type, type, 1, a + b) \
    X(variant, product_##type, type, 1, a * b) \
    X(variant, complex_sum_##type, type, 2, a + b) \
    ORDER_KERNELS(X, variant, type)

#define DEFINE_KERNEL(variant, name, type, values, result) \
    CS_FOR_##variant static void name##_##variant(void *out, const void *left, const void *right, \
                                                  int64_t count) \
    { \
        typedef __typeof__(type) __attribute__((aligned(1), may_alias)) value; \
        _Pragma("omp simd") \
        for (int64_t i = 0; i < count * (values); i++) { \
            type a = ((const value *)left)[i]; \
            type b = ((const value *)right)[i]; \
            ((value *)out)[i] = (type)(result); \
        } \
    }

/* C's own product, which gets infinities right. One variant serves all, so none can fuse its steps. */
#define DEFINE_COMPLEX_PRODUCT(name, type) \
    static void complex_product_##name(void *out, const void *left, const void *right, int64_t count) \
    { \
        typedef __typeof__(type) __attribute__((aligned(1), may_alias)) value; \
        for (int64_t i = 0; i < count; i++) \
            ((value *)out)[i] = ((const value *)left)[i] * ((const value *)right)[i]; \
    }

#define LOGICAL_CELLS(variant, bits) \
    [OP_LAND] = both_##bits##_##variant, [OP_LOR] = either_##bits##_##variant, \
    [OP_LXOR] = one_##bits##_##variant
#define BITWISE_CELLS(variant, bits) \
    [OP_BAND] = and_##bits##_##variant, [OP_BOR] = or_##bits##_##variant, [OP_BXOR] = xor_##bits##_##variant
#define ARITHMETIC_CELLS(variant, kind, type) \
    [OP_SUM] = sum_##kind##_##variant, [OP_PROD] = product_##kind##_##variant, \
    [OP_MAX] = max_##type##_##variant, [OP_MIN] = min_##type##_##variant
#define INTEGER_ROWS(variant, bits) \
    [CS_NUMBER_INT##bits] = {ARITHMETIC_CELLS(variant, bits, int##bits##_t), \
                             LOGICAL_CELLS(variant, bits), BITWISE_CELLS(variant, bits)}, \
    [CS_NUMBER_UINT##bits] = {ARITHMETIC_CELLS(variant, bits, uint##bits##_t), \
                              LOGICAL_CELLS(variant, bits), BITWISE_CELLS(variant, bits)}
#define REAL_ROWS(variant, NUMBER, type) \
    [CS_NUMBER_##NUMBER] = {ARITHMETIC_CELLS(variant, type, type)}, \
    [CS_NUMBER_##NUMBER##_COMPLEX] = {[OP_SUM] = complex_sum_##type##_##variant, \
                                      [OP_PROD] = complex_product_##type}

typedef cs_kernel *const kernel_table[CS_NUMBERS][CS_OP_NUMBERS];

#define DEFINE_VARIANT(variant) \
    INTEGER_KERNELS(DEFINE_KERNEL, variant, 8) INTEGER_KERNELS(DEFINE_KERNEL, variant, 16) \
    INTEGER_KERNELS(DEFINE_KERNEL, variant, 32) INTEGER_KERNELS(DEFINE_KERNEL, variant, 64) \
    REAL_KERNELS(DEFINE_KERNEL, variant, float) REAL_KERNELS(DEFINE_KERNEL, variant, double) \
    static kernel_table kernels_##variant = { \
        INTEGER_ROWS(variant, 8), INTEGER_ROWS(variant, 16), \
        INTEGER_ROWS(variant, 32), INTEGER_ROWS(variant, 64), \
        REAL_ROWS(variant, FLOAT, float), REAL_ROWS(variant, DOUBLE, double), \
        [CS_NUMBER_BOOL] = {LOGICAL_CELLS(variant, 8)}, [CS_NUMBER_BYTE] = {BITWISE_CELLS(variant, 8)}};

#define CS_FOR_PLAIN
DEFINE_COMPLEX_PRODUCT(float, float _Complex)
DEFINE_COMPLEX_PRODUCT(double, double _Complex)
DEFINE_VARIANT(PLAIN)
#ifdef __x86_64__
DEFINE_VARIANT(AVX2)
DEFINE_VARIANT(AVX512)
static kernel_table *const variants[] = {&kernels_PLAIN, &kernels_AVX2, &kernels_AVX512};
#else
static kernel_table *const variants[] = {&kernels_PLAIN};
#endif
/* clang-format on */

int cs_op_number(MPI_Op op)
{
    for (int number = OP_SUM; number < OP_LIMIT; number++)
        if (operations[number].handle == op)
            return number;
    return OP_USER;
}

const char *cs_op_name(int number)
{
    return operations[number > 0 && number < OP_LIMIT ? number : OP_USER].name;
}

cs_kernel *cs_kernel_find(int op_number, const cs_type *type)
{
    return (*variants[cs_vectors_in_use])[type->number][op_number];
}
