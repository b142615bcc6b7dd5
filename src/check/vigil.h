/* A vigil: what a rank does while it waits in an opening exchange. It looks out for members that have made
 * another call and will never come, and for a wait that has become a stall.
 */
#ifndef CS_CHECK_VIGIL_H
#define CS_CHECK_VIGIL_H

#include "check/inquiry.h"
#include "check/stall.h"
#include "transport/opening.h"

typedef struct {
    cs_watch watch;
    const cs_call *call;
    bool all_came;   /* every member has been seen in an opening, so a note no longer matters */
    bool is_patient; /* the rank only polls, so there is no stall */
    double started, next_look;
    cs_stall stall;
} cs_vigil;

bool cs_vigil_keep_waiting(cs_watch *watch);

static inline void cs_vigil_begin(cs_vigil *vigil, const cs_call *call)
{
    vigil->watch.keep_waiting = cs_vigil_keep_waiting;
    vigil->watch.waited_until = 0;
    vigil->call = call;
    vigil->all_came = vigil->is_patient = false;
    vigil->started = 0;
}

/* After a vigil has given an exchange up. One of the waiting members reports, and all learn its ruling. */
cs_outcome cs_vigil_conclude(const cs_vigil *vigil);

#endif
