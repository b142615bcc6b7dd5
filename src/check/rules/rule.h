/* What a rule is. To add one: write its file, give it a row in table.c and a line in src/local.am. */
#ifndef CS_CHECK_RULES_RULE_H
#define CS_CHECK_RULES_RULE_H

#include "check/diagnose/diagnosis.h"

/* Either half may be NULL. */
typedef struct {
    /* Local, for a described call on a communicator in which no earlier row found a fault. It reads only the
     * arguments: a call that repeats them is not checked again. It records a mistake with cs_call_fault. For
     * a value that all ranks must hold alike, it adds value x the team's weight to call->own.bytes, so that a
     * difference starts a diagnosis. */
    void (*check_local)(cs_call *call);
    /* Collective, in a diagnosis. An error that it reports ends that, unless the config excuses it. */
    void (*diagnose)(cs_diagnosis *diagnosis);
    bool is_premise; /* where it is broken, excused or not, the later rows have nothing to compare */
} cs_check_rule;

#endif
