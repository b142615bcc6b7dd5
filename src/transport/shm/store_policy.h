/* The store policy: whether a rank stores into shared memory through its cache, or around it.
 *
 * A store through the cache must first take the line from the core that read it last. Between cores that
 * share a cache that is the quickest way there is. Between sockets or chiplets it takes twice as long as
 * going by way of main memory. Ranks move, and memory may be busy, so a rank times its copies and now and
 * then tries the other way. Readers need not know.
 */
#ifndef CS_TRANSPORT_SHM_STORE_POLICY_H
#define CS_TRANSPORT_SHM_STORE_POLICY_H

#include <stdbool.h>

/* Zeroed, it goes through the cache, and has its first trial at once. */
typedef struct {
    bool streams;    /* around the cache */
    int until_trial; /* copies in the usual way; the last of them is timed, to compare the trial with */
    int lost;        /* trials in a row that the other way has won */
    double usual;    /* the cost of that copy, or 0 before it */
} cs_store_policy;

static inline bool cs_store_policy_is_timed(const cs_store_policy *policy)
{
    return policy->until_trial == 0;
}

/* How the next copy goes. */
static inline bool cs_store_policy_streams(const cs_store_policy *policy)
{
    return policy->streams != (policy->usual > 0);
}

/* After each copy. `cost` is its time per byte, above 0, and is read only where the copy was timed. */
void cs_store_policy_learn(cs_store_policy *policy, double cost);

#endif
