/* The verdict on a call, from the agreed envelope. Only a suspicious one costs an inquiry. */
#ifndef CS_CHECK_VERDICT_H
#define CS_CHECK_VERDICT_H

#include "check/inquiry.h"

enum { CS_PRECEDENTS = 16 };

/* How a call with that agreed envelope fared. */
typedef struct {
    uint64_t key;
    cs_outcome outcome;
} cs_precedent;

uint64_t cs_precedent_key(const cs_envelope *agreed);

/* The outcome under `key`, whose findings it counts once more; or NULL. */
const cs_outcome *cs_follow_precedent(const cs_precedent *precedents, int count, uint64_t key);

/* What a communicator remembers of its inquiries, so that a tolerated mismatch does not slow every call. It
 * changes alike on all members. */
typedef struct {
    cs_precedent precedents[CS_PRECEDENTS];
    unsigned inquiries;
    uint32_t tolerated; /* bit n: code n was found, and the call went on */
} cs_leniency;

static inline bool cs_is_mixed_in_place(const cs_call *call)
{
    const uint32_t both = CS_IN_PLACE | CS_OUT_OF_PLACE;
    return (call->agreed.flags & both) == both && call->shape->mixed_in_place != CS_SEVERITY_OFF;
}

static inline bool cs_is_suspicious(const cs_call *call)
{
    const cs_envelope *agreed = &call->agreed;
    return agreed->call || agreed->bytes || agreed->representation || agreed->exact ||
           (agreed->flags & (CS_FAULT | CS_DOUBT)) || cs_is_mixed_in_place(call);
}

/* Collective, for a suspicious call. */
cs_outcome cs_judge(cs_call *call, cs_leniency *leniency);

#endif
