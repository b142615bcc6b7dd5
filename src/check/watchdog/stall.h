/* Stalls. A rank that has waited check.stall_seconds reads its node's board, queries those of the other
 * nodes, and says who is absent and where each was last seen. */
#ifndef CS_CHECK_WATCHDOG_STALL_H
#define CS_CHECK_WATCHDOG_STALL_H

#include "call/call.h"

typedef struct {
    enum { CS_STALL_WAITING, CS_STALL_QUERIED, CS_STALL_SETTLED } stage;
    double answers_due; /* in seconds of waiting */
} cs_stall;

/* Now and then during a wait that has lasted `waited` seconds. It ends the job where the config says so. */
void cs_stall_check(cs_stall *stall, const cs_call *call, double waited);

/* Now and then during any long wait: tells stalled ranks elsewhere what this node's board shows. */
void cs_stall_answer_queries(void);

#endif
