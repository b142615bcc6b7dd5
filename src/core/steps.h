/* The steps that calls of every sort share: blocking, nonblocking, and on files. */
#ifndef CS_CORE_STEPS_H
#define CS_CORE_STEPS_H

#include "agree/agreement.h"
#include "agree/bootstrap.h"
#include "agree/lazy.h"
#include "base/clock.h"
#include "call/asan.h"
#include "call/describe.h"
#include "call/device.h"
#include "check/checksum.h"
#include "check/divergence.h"
#include "check/report/ending.h"
#include "check/watchdog/watchdog.h"
#include "core/call_state.h"
#include "core/early/judge.h"
#include "transport/p2p/control.h"

/* What the trace says of calls that no algorithm was selected for. */
extern const cs_choice cs_choice_stopped, cs_choice_wrong, cs_choice_broken, cs_choice_only_checked;

static inline bool cs_touches_device_memory(const cs_call *call)
{
    return cs_device_runtime_seen && (cs_device_holds(&call->send) || cs_device_holds(&call->receive));
}

static inline bool cs_may_move(const cs_call *call)
{
    return (call->shape->traits & CS_TUNED) && cs_select_may_move(call->shape->tunable);
}

/* For a described call: lets the algorithms prepare, unless it is wrong or on a GPU. */
void cs_step_prepare(cs_call *call);

/* Returns `outcome`, and counts the time until now, such as a diagnosis, as waiting and not as moving. */
static inline cs_outcome cs_step_end_check(cs_call_state *state, cs_outcome outcome)
{
    state->agreed = cs_ticks();
    return outcome;
}

/* Calls in which nobody waits long never enter the library. A third rank's rendezvous or passive-target
 * access may need this one to, as the library's own collective would have. */
static inline void cs_step_progress(const cs_call *call)
{
    enum { CALLS_PER_POLL = 128, LARGE_BYTES = 1 << 18 };
    if (call->sequence % CALLS_PER_POLL == 0 || call->send.bytes + call->receive.bytes >= LARGE_BYTES) {
        cs_control_poll();
        if (cs_control_has_any(CS_CONTROL_LAZY)) /* from those that have waited for this rank */
            cs_lazy_read_messages();
    }
    cs_progress_is_owed = true;
}

static inline void cs_step_post(cs_call *call)
{
    cs_channel *channel = call->channel;
    if (!channel->endpoints && channel->team->size > 1)
        call->own.flags |= CS_NO_MEMORY;
    if ((call->shape->traits & CS_REDUCES) && !call->op)
        cs_describe_commutativity(call);
    call->own.flags |= channel->lasting_flags;
    call->own.call += channel->early.unmet_sum;
    cs_agreement_post(channel, &call->agreement, &call->own);
}

/* The watchdog of a blocking agreement. It also finds a member that has left a call in its place. */
bool cs_step_keep_waiting(cs_watchdog *watchdog);

/* Lets `fill_header` set call->own, posts that, and collects call->agreed. CS_PROCEED if all ranks came. */
static CS_INLINE cs_outcome cs_step_agree(cs_call_state *state, void (*fill_header)(cs_call_state *state))
{
    cs_call *call = state->call;
    cs_call_watchdog watchdog;
    cs_watchdog_begin(&watchdog, call);
    watchdog.needs_all = true;
    watchdog.base.keep_waiting = cs_step_keep_waiting;
    bool attached = true;
    if (cs_bootstrap_is_due(call->channel)) {
        cs_call_state_publish(state);
        attached = cs_bootstrap(call->channel, cs_checksum_of_sequence(call), &watchdog.base);
    }
    fill_header(state);
    if (attached)
        cs_step_post(call);
    cs_call_state_publish(state);
    cs_step_progress(call);
    if (attached &&
        cs_agreement_collect(call->channel, &call->agreement, &call->own, &call->agreed, &watchdog.base)) {
        if (call->agreed.call)
            cs_early_watch_meeting(state->communicator, call);
        cs_early_all_met(call->channel);
        cs_divergence_note(call);
        state->agreed =
            watchdog.base.waited_until > state->agreed ? watchdog.base.waited_until : state->agreed;
        return (cs_outcome){.action = CS_PROCEED};
    }
    if (call->agreement.hook && call->agreement.hook->outgoing)
        cs_workspace_abandon_messages(call->workspace);
    return cs_step_end_check(state, cs_watchdog_conclude(&watchdog));
}

/* The verdict on an agreed call. */
static inline cs_outcome cs_step_judge(cs_call_state *state)
{
    if (!cs_is_suspicious(state->call))
        return (cs_outcome){.action = CS_PROCEED};
    return cs_step_end_check(state, cs_judge(state->call, &state->communicator->result_cache));
}

/* What the trace gives as the algorithm of a call that does not proceed. */
static inline const cs_choice *cs_choice_after(const cs_call *call, cs_action action)
{
    return action != CS_TO_LIBRARY ? &cs_choice_stopped
           : call->channel->broken ? &cs_choice_broken
                                   : &cs_choice_wrong;
}

/* Reading the clock is a sixth of a small call. So a step that waits for nobody, and has just taken less than
 * BRIEF_TICKS, counts as taking as long in the next calls with the same arguments. */
static inline bool cs_step_skips_clock(cs_cached_call *cached)
{
    return cached->untimed_calls && cached->untimed_calls--;
}

static inline void cs_step_was_timed(cs_cached_call *cached, uint64_t ticks)
{
    enum { BRIEF_TICKS = 512, UNTIMED_CALLS = 15 };
    cached->brief_ticks = (uint32_t)ticks;
    cached->untimed_calls = ticks < BRIEF_TICKS ? UNTIMED_CALLS : 0;
}

/* For a call that has only copied eager payloads since its last wait. */
static inline void cs_step_finish_eager(cs_call_state *state)
{
    if (cs_step_skips_clock(state->cached)) {
        state->finished = state->agreed + state->cached->brief_ticks;
    } else {
        state->finished = cs_ticks();
        cs_step_was_timed(state->cached, state->finished - state->agreed);
    }
}

/* Sets the event's sequence number and times, which alone differ between equal calls. */
static inline void cs_step_timestamp(cs_event *event, const cs_call_state *state)
{
    event->sequence = state->call->sequence;
    event->entered = state->entered;
    event->agreed = state->agreed;
    event->finished = state->finished ? state->finished : cs_ticks();
}

/* Sets all of the event. */
void cs_step_event(cs_event *event, const cs_call_state *state, const cs_choice *choice);

/* The same in the call's cache entry. A repeated call reuses the event there, with new times. */
static inline cs_event *cs_step_cached_event(const cs_call_state *state, const cs_choice *choice)
{
    const cs_call *call = state->call;
    cs_cached_call *cached = state->cached;
    cs_event *event = &cached->event;
    if (event->choice == choice && event->site == call->site && event->unchecked == call->unchecked &&
        cached->largest == call->agreed.largest && cached->flags == call->agreed.flags) {
        cs_step_timestamp(event, state);
    } else {
        cs_step_event(event, state, choice);
        cached->largest = call->agreed.largest;
        cached->flags = call->agreed.flags;
    }
    return event;
}

/* Hands an error class to the handle's error handler, and returns it. Only outside the scope of a call state:
 * the handler may make calls of its own, or never return. */
int cs_step_raise(const cs_arguments *arguments, int error_class);

/* The steps of one sort of call. They set *result where the library makes the call. */
typedef cs_outcome cs_steps(cs_call_state *state, void *context, int *result);

/* Takes the steps within the scope of a call state, and carries out their action. Returns what the program's
 * call returns. */
static CS_INLINE int cs_step_through(cs_communicator *communicator, const cs_arguments *arguments,
                                     cs_steps *steps, void *context)
{
    int result = MPI_SUCCESS;
    cs_outcome outcome = {.action = CS_RAISE, .code = CS_CODE_CONCURRENT_CALL};
    {
        CS_CALL_STATE(state);
        if (cs_call_state_begin(&state, communicator, arguments))
            outcome = steps(&state, context, &result);
        if (outcome.action == CS_ABORT)
            cs_end_job_together(state.call);
    }
    return outcome.action == CS_RAISE ? cs_step_raise(arguments, cs_outcome_error_class(&outcome)) : result;
}

#endif
