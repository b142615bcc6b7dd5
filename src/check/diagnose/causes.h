/* Guesses at why ranks differ. */
#ifndef CS_CHECK_DIAGNOSE_CAUSES_H
#define CS_CHECK_DIAGNOSE_CAUSES_H

#include "check/diagnose/pairs.h"

/* For a call-mismatch of which nothing more is known. */
extern const char cs_hint_call_order[];

bool cs_in_python(void);

/* Collective. The hint is static. */
const char *cs_hint_for_pair(const cs_diagnosis *diagnosis, const cs_comparison *found);

#endif
