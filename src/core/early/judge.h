/* The verdicts on the blocking calls that a rank has left. Every member learns of a suspicious call when it
 * next waits long, and so all come back to it in a roll call. On one node each adds up the headers for
 * itself. Between nodes the lazy agreement does (offers.h). */
#ifndef CS_CORE_EARLY_JUDGE_H
#define CS_CORE_EARLY_JUDGE_H

#include "core/early/history.h"

cs_early_history *cs_early_history_open(cs_communicator *communicator);
void cs_early_history_await_lock(cs_early_history *history);

/* For the thread that is in a call on the communicator. The next two need the lock. */
static inline cs_early_history *cs_early_history_lock(cs_communicator *communicator)
{
    cs_early_history *history = communicator->early_history;
    history = history ? history : cs_early_history_open(communicator);
    if (cs_threaded)
        cs_early_history_await_lock(history);
    atomic_store_explicit(&history->is_locked, true, memory_order_relaxed);
    return history;
}

static inline void cs_early_history_unlock(cs_early_history *history)
{
    atomic_store_explicit(&history->is_locked, false, memory_order_release);
}

/* Gives the verdict on each call that all have posted, in order, and ends the job for a wrong one. `current`
 * is the call that this thread is in on the communicator, or NULL. True where none is left. */
bool cs_early_history_judge(cs_early_history *history, const cs_call *current);

/* The same in a long wait. It also finds a member that will not make the oldest call. */
void cs_early_history_watch(cs_early_history *history, const cs_call *current);

/* The same for a call that waits in a blocking agreement. It also finds a member that has left a call in its
 * place. */
void cs_early_watch_agreement(cs_communicator *communicator, const cs_call *current, bool all_came);

/* And for one whose agreement has found its `call` not zero. Where this returns, the mistake is in that one.
 */
void cs_early_watch_meeting(cs_communicator *communicator, const cs_call *current);

#endif
