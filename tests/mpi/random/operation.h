/* Random reduction operations, each with a type that it suits and a serial model on packed bytes. */
#ifndef TESTS_RANDOM_OPERATION_H
#define TESTS_RANDOM_OPERATION_H

#include "model/record.h"

typedef enum {
    SUM,
    PROD,
    MIN,
    MAX,
    LAND,
    LOR,
    LXOR,
    BAND,
    BOR,
    BXOR,
    MINLOC,
    MAXLOC,
    USER_ORDERED, /* not commutative */
    USER_COMMUTATIVE,
    ARITHMETIC_COUNT
} arithmetic;

typedef enum { SIGNED, UNSIGNED, REAL } number_kind;

typedef struct {
    arithmetic what;
    number_kind numbers;
    record fields;
    bool is_below_sign_bit; /* the libraries compare some unsigned types as signed */
} operation;

operation roll_operation(dice *shared);
const char *operation_name(const operation *op);
bool is_users(const operation *op);

/* The handle to reduce elements of `type` with, until operation_close(). One is open at a time. */
MPI_Op operation_open(const operation *op, const typemap *type);
void operation_close(const operation *op, MPI_Op *handle);

/* Packed operands, chosen so that no result is rounded and no signed sum overflows. */
void roll_operands(const operation *op, dice source, size_t bytes, unsigned char *stream);

/* right = left op right */
void operation_apply(const operation *op, size_t bytes, const unsigned char *left, unsigned char *right);

#endif
