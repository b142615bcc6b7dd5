#include "transport/shm/store_policy.h"

enum { COPIES_BETWEEN_TRIALS = 61, COPIES_BEFORE_RETRIAL = 2, LOSSES_TO_CHANGE = 2 };

/* The reader of a streamed slot waits for memory, so streaming has to win clearly. */
static const double clear_win = 1.4;

static void judge(cs_store_policy *policy, double trial)
{
    const double cached = policy->streams ? trial : policy->usual,
                 streamed = policy->streams ? policy->usual : trial;
    const bool should_stream = cached > clear_win * streamed;
    policy->lost = should_stream == policy->streams ? 0 : policy->lost + 1;
    if (policy->lost == LOSSES_TO_CHANGE) {
        policy->streams = should_stream;
        policy->lost = 0;
    }
    policy->until_trial = policy->lost ? COPIES_BEFORE_RETRIAL : COPIES_BETWEEN_TRIALS;
    policy->usual = 0;
}

void cs_store_policy_learn(cs_store_policy *policy, double cost)
{
    if (!cs_store_policy_is_timed(policy))
        policy->until_trial--;
    else if (policy->usual > 0)
        judge(policy, cost);
    else
        policy->usual = cost;
}
