/* The one table of rules. Those for calls on files alone are in file_rules.h. */
#ifndef CS_CHECK_RULES_TABLE_H
#define CS_CHECK_RULES_TABLE_H

#include "check/diagnose/diagnosis.h"

/* Local: what the rules make of this rank's own arguments. Does nothing for a call without a description. */
void cs_rules_check_local(cs_call *call);

/* Collective: opens a diagnosis, and runs the rules until one stops the call. */
cs_outcome cs_diagnose(cs_call *call);

#endif
