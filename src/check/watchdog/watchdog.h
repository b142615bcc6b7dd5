/* A vigil: what a rank does while it waits in an opening exchange. It looks out for members that have made
 * another call and will never come, and for a wait that has become a stall.
 */
#ifndef CS_CHECK_WATCHDOG_WATCHDOG_H
#define CS_CHECK_WATCHDOG_WATCHDOG_H

#include "check/diagnose/diagnosis.h"
#include "check/watchdog/stall.h"
#include "transport/wait.h"

typedef struct {
    cs_watchdog base;
    const cs_call *call;
    bool is_patient; /* the rank only polls, so there is no stall */
    double started, next_look;
    cs_stall stall;
} cs_call_watchdog;

bool cs_watchdog_keep_waiting(cs_watchdog *watchdog);

static inline void cs_watchdog_begin(cs_call_watchdog *watchdog, const cs_call *call)
{
    watchdog->base.keep_waiting = cs_watchdog_keep_waiting;
    watchdog->base.waited_until = 0;
    watchdog->call = call;
    watchdog->base.all_came = watchdog->is_patient = false;
    watchdog->started = 0;
}

/* After a vigil has given an exchange up. One of the waiting members reports, and all learn its ruling. */
cs_outcome cs_watchdog_conclude(const cs_call_watchdog *watchdog);

/* The cs_default_watchdog: lets stalled ranks on other nodes know what this one's board shows. */
void cs_watchdog_default(void);

#endif
