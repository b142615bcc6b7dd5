/* check.results: runs the library's version of a call on a copy of the receive buffer, and compares. */
#ifndef CS_CHECK_RESULTS_H
#define CS_CHECK_RESULTS_H

#include "check/diagnose/diagnosis.h"

typedef struct {
    cs_diagnosis diagnosis;
    bool taken;
    char *mapping; /* sparse: it spans the receive blocks, wherever they lie */
    size_t bytes;
    int64_t shift;    /* from an address of the program's to its copy */
    double magnitude; /* the largest operand of a floating-point reduction, on any rank */
} cs_shadow;

/* Collective, before the data moves. */
void cs_shadow_take(cs_shadow *shadow, cs_call *call);

/* Collective, after it has moved. Frees the copy. */
cs_outcome cs_shadow_compare(cs_shadow *shadow);

#endif
