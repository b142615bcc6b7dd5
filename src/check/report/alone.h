/* Findings in calls that may not wait for other ranks. The first rank to come upon one reports it.
 */
#ifndef CS_CHECK_REPORT_ALONE_H
#define CS_CHECK_REPORT_ALONE_H

#include "check/report/finding.h"

/* True for the first rank of the job to claim `key`, so that one reports for all. */
bool cs_claim_for_job(uint64_t key);

/* Frees the draft. Ends the job where that is the action. */
cs_action cs_report_alone(cs_draft *draft, const cs_call *call);

/* The same for call->fault, if there is one and checks are on. */
cs_action cs_report_own_fault(const cs_call *call);

#endif
