/* What a type's displacements look like as a file view. It reads the layout's loops and lists, not its
 * pieces. */
#ifndef CS_CHECK_RULES_FILETYPE_H
#define CS_CHECK_RULES_FILETYPE_H

#include "datatype/layout.h"

typedef enum { CS_ASCENDS, CS_OVERLAPS, CS_DESCENDS } cs_order;

typedef struct {
    cs_order order;        /* the worst step from one run to the next */
    int64_t before, after; /* the displacements of the first two runs that take it */
    int64_t last_run;      /* the last one's */
    int64_t grain;         /* the greatest common divisor of all runs' widths and distances */
} cs_contour;

/* For a type with data. */
cs_contour cs_contour_of(const cs_type *type);

#endif
