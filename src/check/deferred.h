/* The verdict on a nonblocking call, which each rank reaches when it completes its request.
 *
 * A diagnosis needs all ranks at once, and some may be busy elsewhere. So a roll call waits for them, for a
 * limited time; failing that, a rank reports what the sums and its own arguments show.
 */
#ifndef CS_CHECK_DEFERRED_H
#define CS_CHECK_DEFERRED_H

#include "check/verdict.h"

/* Ranks complete requests in any order, so unlike a cs_result_cache this is only ever added to. */
typedef struct {
    cs_cached_result results[CS_CACHED_RESULTS];
    atomic_int count;
} cs_deferred_cache;

/* For a suspicious call that the program has started. Ends the job where that is the action. */
cs_outcome cs_judge_deferred(cs_call *call, cs_deferred_cache *cache);

/* What a rank that refuses to start its call adds to a sum over the ranks. The others add 0. */
uint64_t cs_refusal_term(int error_class);

/* The others' outcome, for such a sum that is not 0: the refusals' class, or MPI_ERR_OTHER if they differ. */
cs_outcome cs_outcome_of_refusals(uint64_t sum);

#endif
