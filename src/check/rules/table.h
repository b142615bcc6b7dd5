/* The one table of rules. Those for calls on files alone are in file_rules.h. */
#ifndef CS_CHECK_RULES_TABLE_H
#define CS_CHECK_RULES_TABLE_H

#include "check/diagnose/diagnosis.h"

/* Local: what the rules make of this rank's own arguments. Does nothing for a call without a description. */
void cs_rules_look(cs_call *call);

/* Collective: holds an inquiry, and runs the rules until one stops the call. */
cs_outcome cs_diagnose(cs_call *call);

#endif
