/* A rank's part in the lazy agreement of one communicator between nodes: when it offers the headers of the
 * calls in its history, and the verdicts that follow. All but the first two need the history's lock. */
#ifndef CS_CORE_EARLY_OFFERS_H
#define CS_CORE_EARLY_OFFERS_H

#include "agree/lazy.h"
#include "core/early/history.h"
#include "core/select/early.h"

/* The length of such a history, and so the most calls by which a rank is ahead of their verdicts. */
enum { CS_EARLY_LEAD = 128 };

/* A rank that never waits looks in one of so many calls, since polling costs a system call on some networks.
 * It then offers up to half of its history. */
enum { CS_CALLS_PER_LOOK = 16, CS_CALLS_TO_OFFER = CS_EARLY_LEAD / 2 - CS_CALLS_PER_LOOK + 1 };

typedef struct {
    const cs_cached_call *source; /* NULL: it serves one call */
    uint64_t serial;
    cs_early_plan plan;
} cs_cached_plan;

typedef struct cs_early_offers {
    cs_lazy_agreement *lazy;
    uint64_t opened_in;        /* the call; all members meet in it */
    uint64_t idle_from;        /* the first call that this rank has not offered, */
    double idle_since;         /* and when a wait first saw that */
    bool lacks_call;           /* others have left one that this rank has not made */
    const cs_peer_call *other; /* one that differs from the running call, while that awaits its verdict */
    uint64_t ring_passed;      /* the node group has finished the calls up to this number */
    /* Differences between this rank's call and a sender's that have had their verdict, and were let pass. */
    uint64_t tolerated[CS_CACHED_RESULTS];
    int tolerated_count;
    cs_cached_plan plans[16];       /* by entry of the call cache */
    cs_lazy_sum own[CS_EARLY_LEAD]; /* by number */
} cs_early_offers;

/* In a call that is yet to meet. Never NULL. */
cs_early_offers *cs_early_offers_open(const cs_channel *channel);
void cs_early_offers_close(cs_early_offers *offers);

/* Due is a call that has lain for some time or among many, or that a member waits to have added up. */
typedef enum { CS_OFFER_WHEN_DUE, CS_OFFER_NOW } cs_offer_time;

/* As cs_early_history_judge. */
bool cs_early_offers_judge(cs_early_history *history, const cs_call *current, cs_offer_time when);

/* As cs_early_watch_meeting. Collective. */
void cs_early_offers_finish(cs_early_history *history, const cs_call *current);

#endif
