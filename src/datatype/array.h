/* The layouts of the two array constructors. `values` are their arguments, as in cs_contents. */
#ifndef CS_DATATYPE_ARRAY_H
#define CS_DATATYPE_ARRAY_H

#include "datatype/build.h"

cs_part cs_build_subarray(cs_arena *arena, const int64_t *values, cs_part element, int64_t extent);
cs_part cs_build_darray(cs_arena *arena, const int64_t *values, cs_part element, int64_t extent);

#endif
