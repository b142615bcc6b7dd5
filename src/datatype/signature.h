/* Signatures in a form that another rank can compare, to say where two of them part. */
#ifndef CS_DATATYPE_SIGNATURE_H
#define CS_DATATYPE_SIGNATURE_H

#include <stddef.h>

#include "datatype/type.h"

typedef enum {
    CS_SIGNATURES_MATCH, /* also where all that differs is MPI_PACKED against something */
    CS_SIGNATURES_ALIAS, /* they differ, but only in MPI_BYTE against a type or in names for one
                            representation */
    CS_SIGNATURES_DIFFER,
} cs_likeness;

typedef struct {
    cs_likeness likeness;
    /* The first place that shows `likeness`. The names are static, and NULL where the place is past the
     * budget. */
    int64_t byte;
    int64_t element; /* counted in the first signature's basic elements, from 0 */
    const char *first, *second;
} cs_parting;

/* The type's signature as bytes without pointers, as compact as the type. They live as long as the type.
 * A copy must lie at a multiple of 8, as malloc's memory does; the size is one too. */
const void *cs_signature_of(const cs_type *type, size_t *size);

/* Whether that byte of a stream of the type is one of the six that an 80-bit long double leaves unused. */
bool cs_is_padding(const cs_type *type, int64_t byte);

/* The budget: how many pairs of segments a comparison looks at, before the checksums decide. */
enum { CS_SIGNATURE_STEPS = 1 << 20 };

/* Compares the first `bytes` of two signatures, each repeated without end. */
cs_parting cs_signatures_compare(const void *first, const void *second, int64_t bytes);

#endif
