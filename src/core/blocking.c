#include "core/blocking.h"

#include "agree/notification.h"
#include "call/describe.h"
#include "call/lists.h"
#include "check/checksum.h"
#include "check/results.h"
#include "check/rules/table.h"
#include "core/early/leave.h"
#include "core/handles/caller.h"
#include "core/handles/requests.h"
#include "core/steps.h"

/* All that follows from a rank's own arguments. */
__attribute__((noinline)) static void describe_afresh(cs_cached_call *cached)
{
    cs_call *call = &cached->call;
    cs_call_cache_invalidate(cached);
    cs_describe(call);
    if (cs_checks_are_on())
        cs_rules_check_local(call);
    cs_checksum(call);
    cs_step_prepare(call);
    cs_call_cache_store(cached);
}

/* A cache hit skips the search for a newly loaded GPU runtime: the same buffers were host memory before it
 * was loaded. */
static CS_INLINE void describe(cs_call_state *state)
{
    cs_call *call = state->call;
    if (!cs_call_cache_hit(state->cached) ||
        ((call->shape->traits & CS_TUNED) && cs_touches_device_memory(call)))
        describe_afresh(state->cached);
    cs_checksum_add_sequence(call);
    state->is_described = true;
}

static inline void fill_header(cs_call_state *state)
{
    cs_call *call = state->call;
    if (!state->is_described)
        describe(state);
    if (call->adapts)
        cs_adapt_announce(&state->communicator->adaptation, call);
    if (call->copy_in)
        call->copy_in(call);
}

static CS_INLINE cs_outcome check(cs_call_state *state)
{
    const cs_outcome outcome = cs_step_agree(state, fill_header);
    return outcome.action == CS_PROCEED ? cs_step_judge(state) : outcome;
}

static inline void run(cs_call *call, const cs_cached_selection *selection)
{
    CS_LIST_BLOCKS(call);
    if (call->shape->family == CS_REDUCE_SCATTER && cs_team_is_inter(call->channel->team))
        cs_describe_remote_parts(call);
    selection->selection.algorithm->run(call, selection->parameters);
}

/* For `check.results`. The data has moved by the time a difference shows, so the library cannot take over. */
__attribute__((noinline)) static cs_outcome run_and_compare(cs_call *call,
                                                            const cs_cached_selection *selection)
{
    cs_shadow shadow;
    cs_shadow_take(&shadow, call);
    run(call, selection);
    cs_outcome outcome = cs_shadow_compare(&shadow);
    if (outcome.action == CS_TO_LIBRARY)
        outcome.action = CS_PROCEED;
    return outcome;
}

static cs_outcome move(cs_call *call, const cs_cached_selection *selection)
{
    if (!selection->selection.algorithm)
        return (cs_outcome){.action = CS_TO_LIBRARY};
    cs_asan_check(call);
    if (call->agreed.largest && cs_settings->check.results && cs_checks_are_on())
        return run_and_compare(call, selection);
    if (call->agreed.largest)
        run(call, selection);
    return (cs_outcome){.action = CS_PROCEED};
}

/* Whether the call has waited for nobody since its agreement. Between nodes, a rank with local peers also
 * waits for its leader's FIFO. */
static inline bool has_only_copied(const cs_call *call)
{
    return (call->channel->is_intranode || call->channel->node_group.size == 1) &&
           !(call->agreed.flags & CS_NOT_EAGER) && !cs_settings->check.results;
}

static CS_INLINE cs_outcome take_steps(cs_call_state *state, void *unused, int *result)
{
    (void)unused;
    cs_call *call = state->call;
    cs_outcome outcome = {.action = call->channel->broken ? CS_TO_LIBRARY : CS_PROCEED};
    if (outcome.action == CS_PROCEED && cs_may_leave_early(call)) {
        describe(state);
        if (cs_leave_early(state))
            return outcome;
    }
    if (outcome.action == CS_PROCEED && (cs_checks_are_on() || cs_may_move(call))) {
        outcome = check(state);
    } else {
        cs_call_state_publish(state);
        cs_call_cache_invalidate(state->cached);
        cs_describe(call);
        call->agreed = call->own;
    }

    const cs_choice *choice;
    if (outcome.action == CS_PROCEED) {
        cs_cached_selection *selection = &state->cached->selection;
        cs_select(call, selection);
        choice = selection->choice;
        outcome = move(call, selection);
        if (outcome.action == CS_PROCEED && has_only_copied(call))
            cs_step_finish_eager(state);
    } else {
        choice = cs_choice_after(call, outcome.action);
    }
    cs_agreement_prefetch(call->channel, &call->agreement);
    if (outcome.action == CS_TO_LIBRARY)
        *result = cs_arguments_to_library(call->arguments);
    if (call->adapts && choice == state->cached->selection.choice) {
        state->finished = cs_ticks();
        cs_adapt_learn(&state->communicator->adaptation, call, &state->cached->selection.selection,
                       state->agreed, state->finished);
    }
    if (call->agreed.largest > call->adapts_above)
        call->adapts = true;
    cs_event *event = cs_step_cached_event(state, choice);
    cs_event_set_left_early(event, false);
    cs_trace_record(event);
    return outcome;
}

/* Such a call costs nothing, and is not traced. */
static bool is_left_alone(const cs_shape *shape)
{
    const cs_check_calls checked = cs_settings->check.calls;
    return checked != CS_CHECK_ALL && cs_is_one_block(shape) &&
           (checked == CS_CHECK_OWN || !cs_select_may_move(shape->tunable));
}

int cs_collective(const cs_arguments *arguments)
{
    cs_communicator *communicator = cs_communicator_for(arguments->kind, arguments->comm, arguments->caller);
    if (!communicator || cs_call_state_is_nested(communicator) || is_left_alone(&cs_shapes[arguments->kind]))
        return cs_arguments_to_library(arguments);
    return cs_step_through(communicator, arguments, take_steps, NULL);
}

static cs_communicator *find_for_order(cs_kind kind, MPI_Comm comm, const void *caller)
{
    cs_communicator *communicator = cs_communicator_for(kind, comm, caller);
    if (!communicator || cs_settings->check.calls != CS_CHECK_ALL || cs_call_state_is_nested(communicator) ||
        communicator->channel.broken)
        return NULL;
    return communicator;
}

static cs_outcome only_check(cs_call_state *state, void *all_came, int *result)
{
    (void)result;
    const cs_outcome outcome = check(state);
    *(bool *)all_came = outcome.action == CS_PROCEED;
    return outcome;
}

int cs_check_arguments(const cs_arguments *arguments, bool *all_came)
{
    *all_came = false;
    cs_communicator *communicator = find_for_order(arguments->kind, arguments->comm, arguments->caller);
    return communicator ? cs_step_through(communicator, arguments, only_check, all_came) : MPI_SUCCESS;
}

int cs_check_constructor(cs_kind kind, MPI_Comm comm, const void *caller, bool *all_came)
{
    return cs_check_arguments(&(cs_arguments){.kind = kind, .comm = comm, .caller = caller}, all_came);
}

static cs_outcome check_and_record(cs_call_state *state, void *unused, int *result)
{
    (void)unused;
    const cs_outcome outcome = only_check(state, &(bool){false}, result);
    cs_event event;
    cs_step_event(&event, state,
                  outcome.action == CS_PROCEED ? &cs_choice_only_checked
                                               : cs_choice_after(state->call, outcome.action));
    cs_trace_record(&event);
    return outcome;
}

int cs_check_and_record(const cs_arguments *arguments)
{
    cs_communicator *communicator = find_for_order(arguments->kind, arguments->comm, arguments->caller);
    return communicator ? cs_step_through(communicator, arguments, check_and_record, NULL) : MPI_SUCCESS;
}

int cs_check_order(cs_kind kind, MPI_Comm comm, const void *caller)
{
    return cs_check_constructor(kind, comm, caller, &(bool){false});
}

void cs_notify_order(cs_kind kind, MPI_Comm comm, const void *caller)
{
    cs_communicator *communicator = find_for_order(kind, comm, caller);
    if (!communicator)
        return;
    cs_requests_tidy();
    const cs_arguments arguments = {.kind = kind, .comm = comm, .caller = caller};
    CS_CALL_STATE(state);
    if (!cs_call_state_begin(&state, communicator, &arguments))
        return;
    cs_call_state_publish(&state);
    cs_notify_call(&communicator->channel, kind, state.call->site->place, false);
}
