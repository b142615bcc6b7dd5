#include "random/operation.h"

#include <string.h>

#include "support/support.h"

static void roll_number_type(dice *shared, operation *op)
{
    const struct {
        MPI_Datatype type;
        int size;
        number_kind numbers;
    } types[] = {
        {MPI_FLOAT, sizeof(float), REAL},
        {MPI_DOUBLE, sizeof(double), REAL},
        {MPI_SIGNED_CHAR, 1, SIGNED},
        {MPI_SHORT, sizeof(short), SIGNED},
        {MPI_INT, sizeof(int), SIGNED},
        {MPI_LONG, sizeof(long), SIGNED},
        {MPI_LONG_LONG, sizeof(long long), SIGNED},
        {MPI_INT8_T, 1, SIGNED},
        {MPI_INT16_T, 2, SIGNED},
        {MPI_INT32_T, 4, SIGNED},
        {MPI_INT64_T, 8, SIGNED},
        {MPI_UNSIGNED_CHAR, 1, UNSIGNED},
        {MPI_UNSIGNED_SHORT, sizeof(short), UNSIGNED},
        {MPI_UNSIGNED, sizeof(int), UNSIGNED},
        {MPI_UNSIGNED_LONG, sizeof(long), UNSIGNED},
        {MPI_UINT8_T, 1, UNSIGNED},
        {MPI_UINT16_T, 2, UNSIGNED},
        {MPI_UINT32_T, 4, UNSIGNED},
        {MPI_UINT64_T, 8, UNSIGNED},
    };
    bool real = op->what <= MAX && one_in(shared, 2);
    int which = real ? roll(shared, 0, 1) : roll(shared, 2, LENGTH(types) - 1);
    op->fields = record_of(types[which].type, types[which].size);
    op->numbers = types[which].numbers;
}

static void roll_pair_type(dice *shared, operation *op)
{
    const record pairs[] = {
        record_of_pair(MPI_FLOAT_INT, MPI_FLOAT, sizeof(float)),
        record_of_pair(MPI_DOUBLE_INT, MPI_DOUBLE, sizeof(double)),
        record_of_pair(MPI_2INT, MPI_INT, sizeof(int)),
        record_of_pair(MPI_SHORT_INT, MPI_SHORT, sizeof(short)),
        record_of_pair(MPI_LONG_INT, MPI_LONG, sizeof(long)),
    };
    int which = roll(shared, 0, LENGTH(pairs) - 1);
    op->fields = pairs[which];
    op->numbers = which < 2 ? REAL : SIGNED;
}

operation roll_operation(dice *shared)
{
    operation op = {.what = (arithmetic)roll(shared, 0, ARITHMETIC_COUNT - 1)};
    if (one_in(shared, 2))
        op.what = one_in(shared, 3) ? SUM : USER_ORDERED;
    if (is_users(&op))
        op.fields = roll_record(shared);
    else if (op.what == MINLOC || op.what == MAXLOC)
        roll_pair_type(shared, &op);
    else
        roll_number_type(shared, &op);
    return op;
}

const char *operation_name(const operation *op)
{
    static const char *const names[ARITHMETIC_COUNT] = {"sum",
                                                        "prod",
                                                        "min",
                                                        "max",
                                                        "land",
                                                        "lor",
                                                        "lxor",
                                                        "band",
                                                        "bor",
                                                        "bxor",
                                                        "minloc",
                                                        "maxloc",
                                                        "user's ordered",
                                                        "user's commutative"};
    return names[op->what];
}

bool is_users(const operation *op)
{
    return op->what >= USER_ORDERED;
}

/* The users' operations work byte by byte, so they suit any type. In the ordered one a byte is the map
 * x -> a x + b modulo 16, with a odd, and the maps are composed: associative, but not commutative. */
static void combine_bytes(arithmetic what, size_t bytes, const unsigned char *left, unsigned char *right)
{
    for (size_t i = 0; i < bytes; i++) {
        unsigned outer = (left[i] >> 4) | 1U, inner = (right[i] >> 4) | 1U;
        unsigned composed = (outer * inner) << 4 | ((outer * right[i] + left[i]) & 15U);
        right[i] = (unsigned char)(what == USER_ORDERED ? composed : (unsigned)left[i] + right[i]);
    }
}

static arithmetic open_arithmetic;
static const typemap *open_type;

static void users_function(void *in, void *inout, int *count, MPI_Datatype *handle)
{
    EXPECT(*handle == open_type->handle);
    for (int element = 0; element < *count; element++)
        for (size_t i = 0; i < open_type->count; i++) {
            MPI_Aint at = element * open_type->extent + open_type->pieces[i].offset;
            combine_bytes(open_arithmetic, (size_t)open_type->pieces[i].length, (unsigned char *)in + at,
                          (unsigned char *)inout + at);
        }
}

MPI_Op operation_open(const operation *op, const typemap *type)
{
    const MPI_Op predefined[USER_ORDERED] = {MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_LAND,   MPI_LOR,
                                             MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
    if (op->what < USER_ORDERED)
        return predefined[op->what];
    MPI_Op handle;
    open_arithmetic = op->what;
    open_type = type;
    MPI_Op_create(users_function, op->what == USER_COMMUTATIVE, &handle);
    return handle;
}

void operation_close(const operation *op, MPI_Op *handle)
{
    if (is_users(op))
        MPI_Op_free(handle);
}

/* Every operand is a whole number, so the model computes in 64 bits whatever the type. */
typedef union {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} cell;

static void store(const operation *op, uint64_t value, unsigned char *bytes)
{
    int size = op->fields.fields[0].size;
    cell number = {.u64 = value};
    if (op->numbers == REAL)
        number = size == 4 ? (cell){.f32 = (float)(int64_t)value} : (cell){.f64 = (double)(int64_t)value};
    else if (size == 1)
        number.u8 = (uint8_t)value;
    else if (size == 2)
        number.u16 = (uint16_t)value;
    else if (size == 4)
        number.u32 = (uint32_t)value;
    memcpy(bytes, &number, (size_t)size);
}

static uint64_t load(const operation *op, const unsigned char *bytes)
{
    int size = op->fields.fields[0].size;
    cell number = {.u64 = 0};
    memcpy(&number, bytes, (size_t)size);
    if (op->numbers == REAL)
        return (uint64_t)(int64_t)(size == 4 ? number.f32 : number.f64);
    uint64_t value = size == 1 ? number.u8 : size == 2 ? number.u16 : size == 4 ? number.u32 : number.u64;
    uint64_t sign = op->numbers == SIGNED ? UINT64_C(1) << (8 * size - 1) : 0;
    return (value ^ sign) - sign;
}

static uint64_t roll_operand(const operation *op, dice *source)
{
    bool is_signed = op->numbers != UNSIGNED;
    if (op->what == MINLOC || op->what == MAXLOC)
        return (uint64_t)roll(source, -2, 2); /* so that there are ties */
    if (op->what >= LAND && op->what <= LXOR)
        return one_in(source, op->what == LAND ? 8 : 2) ? 0 : roll_bits(source);
    if (op->what == PROD && is_signed) {
        int magnitude = op->fields.fields[0].size >= 4 && one_in(source, 4) ? 2 : 1;
        return (uint64_t)(one_in(source, 2) ? magnitude : -magnitude);
    }
    if (op->numbers == REAL || (op->what == SUM && is_signed)) {
        int most = op->fields.fields[0].size == 1 ? 1 : 500;
        return (uint64_t)roll(source, -most, most);
    }
    if (op->is_below_sign_bit && (op->what == MIN || op->what == MAX) && !is_signed)
        return roll_bits(source) >> (65 - 8 * op->fields.fields[0].size);
    return roll_bits(source);
}

void roll_operands(const operation *op, dice source, size_t bytes, unsigned char *stream)
{
    if (is_users(op)) {
        roll_bytes(&source, bytes, stream);
        return;
    }
    for (size_t at = 0; at < bytes; at += (size_t)record_size(&op->fields)) {
        store(op, roll_operand(op, &source), stream + at);
        if (op->fields.count == 2)
            memcpy(stream + at + op->fields.fields[0].size, &(int){roll(&source, 0, 999)}, sizeof(int));
    }
}

static bool is_less(const operation *op, uint64_t left, uint64_t right)
{
    return op->numbers == UNSIGNED ? left < right : (int64_t)left < (int64_t)right;
}

static uint64_t combine_numbers(const operation *op, uint64_t left, uint64_t right)
{
    switch (op->what) {
    case SUM:
        return left + right;
    case PROD:
        return left * right;
    case MIN:
    case MINLOC:
        return is_less(op, left, right) ? left : right;
    case MAX:
    case MAXLOC:
        return is_less(op, left, right) ? right : left;
    case LAND:
        return left && right;
    case LOR:
        return left || right;
    case LXOR:
        return !left != !right;
    case BAND:
        return left & right;
    case BOR:
        return left | right;
    default:
        return left ^ right;
    }
}

/* The winner's index, or the lower of the two in a tie. */
static void combine_indices(bool left_wins, bool right_wins, const unsigned char *left, unsigned char *right)
{
    int left_index, right_index;
    memcpy(&left_index, left, sizeof(int));
    memcpy(&right_index, right, sizeof(int));
    if (left_wins && (!right_wins || left_index < right_index))
        memcpy(right, left, sizeof(int));
}

void operation_apply(const operation *op, size_t bytes, const unsigned char *left, unsigned char *right)
{
    if (is_users(op)) {
        combine_bytes(op->what, bytes, left, right);
        return;
    }
    size_t value_size = (size_t)op->fields.fields[0].size;
    for (size_t at = 0; at < bytes; at += (size_t)record_size(&op->fields)) {
        uint64_t first = load(op, left + at), second = load(op, right + at);
        uint64_t result = combine_numbers(op, first, second);
        store(op, result, right + at);
        if (op->fields.count == 2)
            combine_indices(result == first, result == second, left + at + value_size,
                            right + at + value_size);
    }
}
