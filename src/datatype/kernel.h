/* Vectorised loops for the predefined reductions, chosen for the processor at run time. */
#ifndef CS_DATATYPE_KERNEL_H
#define CS_DATATYPE_KERNEL_H

#include "datatype/decoded.h"

/* out[i] = left[i] op right[i]. The pointers need no alignment. `out` is `left`, `right` or apart from both.
 */
typedef void cs_kernel(void *out, const void *left, const void *right, int64_t count);

/* The predefined operations are numbered from 1, alike on all ranks; a program's own is 0. */
int cs_op_number(MPI_Op op);

/* "MPI_SUM" and so on; "a user-defined operation" for 0. */
const char *cs_op_name(int number);

/* The kernel for a dense predefined type, or NULL where MPI_Reduce_local has to do the work. A kernel does
 * not mean that the library allows the pair: cs_type_takes_op says that. MPI_MAX and MPI_MIN give `right`
 * where either side is a NaN. */
cs_kernel *cs_kernel_find(int op_number, const cs_type *type);

/* What the kernels take an element for. */
typedef enum {
    CS_NUMBER_NONE,
    CS_NUMBER_INT8,
    CS_NUMBER_INT16,
    CS_NUMBER_INT32,
    CS_NUMBER_INT64,
    CS_NUMBER_UINT8,
    CS_NUMBER_UINT16,
    CS_NUMBER_UINT32,
    CS_NUMBER_UINT64,
    CS_NUMBER_FLOAT,
    CS_NUMBER_DOUBLE,
    CS_NUMBER_FLOAT_COMPLEX,
    CS_NUMBER_DOUBLE_COMPLEX,
    CS_NUMBER_BOOL,
    CS_NUMBER_BYTE,
    CS_NUMBERS
} cs_number;

/* The operations' numbers lie below this. */
enum { CS_OP_NUMBERS = 15 };

#endif
