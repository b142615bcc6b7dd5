/* Vectorised loops for the predefined reductions, chosen for the processor at run time. */
#ifndef CS_DATATYPE_KERNEL_H
#define CS_DATATYPE_KERNEL_H

#include "datatype/type.h"

/* out[i] = left[i] op right[i]. The pointers need no alignment. `out` is `left`, `right` or apart from both.
 */
typedef void cs_kernel(void *out, const void *left, const void *right, int64_t count);

/* The predefined operations are numbered from 1, alike on all ranks; a program's own is 0. */
int cs_op_number(MPI_Op op);

/* "MPI_SUM" and so on; "a user-defined operation" for 0. */
const char *cs_op_name(int number);

/* The kernel for a dense predefined type, or NULL where MPI_Reduce_local has to do the work. */
cs_kernel *cs_kernel_find(int op_number, const cs_type *type);

#endif
