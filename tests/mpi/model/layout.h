/* Random nested datatypes with a given signature. */
#ifndef TESTS_MODEL_LAYOUT_H
#define TESTS_MODEL_LAYOUT_H

#include "model/record.h"

/* A type of `records` records, with at most `depth` levels of constructors above them. No byte occurs twice
 * in it, nor in any number of its elements; its extent is positive. The types it was built of are freed. */
typemap roll_layout(dice *source, const record *fields, int records, int depth);

#endif
