/* The finding for two ranks that write the same byte of a file in one call. */
#ifndef CS_CHECK_RULES_CONFLICT_H
#define CS_CHECK_RULES_CONFLICT_H

#include "check/diagnose/diagnosis.h"

/* Collective, once all members hold that byte in access->conflict. */
cs_outcome cs_report_conflict(cs_call *call);

/* Collective: sets access->conflict without moving a byte, or gives the check up where memory is short. */
void cs_find_conflict(cs_call *call);

#endif
