/* The send matrix beside the transposed receive matrix, for communicators small enough to read. */
#ifndef CS_CHECK_DIAGNOSE_MATRIX_H
#define CS_CHECK_DIAGNOSE_MATRIX_H

#include "check/diagnose/pairs.h"

/* Collective. Adds both to the draft of the first pair's receiver, as "matrices" and as lines of detail. */
void cs_draft_matrices(const cs_diagnosis *diagnosis, cs_draft *draft, const cs_comparison *found);

#endif
