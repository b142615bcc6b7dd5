#include "check/report/alone.h"

#include <unistd.h>

#include "base/hash.h"
#include "check/report/ending.h"
#include "trace/output.h"
#include "transport/shm/board.h"

enum { REPORTER_SECONDS = 10, CLAIMS_KEPT = 16 };

/* Only the first rank of each node tries. */
bool cs_claim_for_job(uint64_t key)
{
    return cs_board_claim(key) && (cs_world.nodes == 1 || cs_output_claim(key));
}

/* A rank that has reported a finding goes on counting its repeats. */
static bool is_reporter(uint64_t key)
{
    static _Atomic uint64_t won[CLAIMS_KEPT];
    if (won[key % CLAIMS_KEPT] != key && cs_claim_for_job(key))
        won[key % CLAIMS_KEPT] = key;
    return won[key % CLAIMS_KEPT] == key;
}

cs_action cs_report_alone(cs_draft *draft, const cs_call *call)
{
    const cs_action action = cs_draft_action(draft);
    const bool reports = is_reporter(
        cs_mix(cs_mix(call->site->id, draft->code), cs_mix((uint64_t)draft->error_class, action)));
    if (!reports && action != CS_ABORT) {
        json_decref(draft->body);
        return action;
    }
    if (!reports)
        sleep(REPORTER_SECONDS);
    cs_stored_finding *stored;
    if (cs_draft_submit(draft, call, &stored) == CS_ABORT)
        cs_end_job(cs_world.self);
    return action;
}

cs_action cs_report_own_fault(const cs_call *call)
{
    const cs_fault *fault = &call->fault;
    if (fault->severity == CS_SEVERITY_OFF || !cs_checks_are_on())
        return CS_PROCEED;
    cs_draft draft = cs_draft_begin(fault->code, fault->severity);
    draft.error_class = fault->error_class;
    cs_draft_fault(&draft, call);
    return cs_report_alone(&draft, call);
}
