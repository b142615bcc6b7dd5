/* A merger joins its node group's fragments for a remote aggregator's window, and sends them on as one
 * stream. */
#ifndef CS_IO_TWO_PHASE_MERGER_H
#define CS_IO_TWO_PHASE_MERGER_H

#include "io/two_phase/state.h"

typedef struct {
    cs_two_phase *state;
    int turn; /* how far it is in the walk over the round's windows */
    /* The last two are a read's: the data comes back, and is then handed out. */
    enum { CS_MERGER_GATHERING, CS_MERGER_FORWARDING, CS_MERGER_WAITING, CS_MERGER_SERVING } phase;
    int64_t at; /* in the window, as far as it has been forwarded */
} cs_merger;

cs_merger cs_merger_start(cs_two_phase *state);

/* These never wait, and return whether anything moved. */
bool cs_merger_advance(cs_merger *merger);
bool cs_merger_take_replies(cs_merger *merger);

/* Apart from remote fragments that are still in flight. */
static inline bool cs_merger_is_done(const cs_merger *merger)
{
    return merger->turn == merger->state->domains.aggregators;
}

#endif
