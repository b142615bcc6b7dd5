/* Copies of short runs in which the two sides are compact along different axes. */
#ifndef CS_DATATYPE_TRANSPOSE_H
#define CS_DATATYPE_TRANSPOSE_H

#include "datatype/runs.h"

/* Copies `width` bytes at each point of a grid, in tiles that use up every cache line they touch. `to` has
 * its smaller stride along `write`, and `from` along `read`. */
void cs_copy_transposed(char *to, const char *from, int64_t width, cs_axis write, cs_axis read);

#endif
