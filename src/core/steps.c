#include "core/steps.h"

#include "call/describe.h"
#include "check/fingerprint.h"
#include "check/results.h"
#include "check/table.h"
#include "coll/relay.h"
#include "coll/ride.h"
#include "core/caller.h"
#include "core/requests.h"
#include "core/step.h"
#include "transport/note.h"

/* All that follows from a rank's own arguments. */
__attribute__((noinline)) static void describe_afresh(cs_memo *memo)
{
    cs_call *call = &memo->call;
    cs_memo_forget(memo);
    cs_describe(call);
    if (cs_checks_are_on())
        cs_rules_look(call);
    cs_fingerprint(call);
    cs_step_prepare(call);
    cs_memo_keep(memo);
}

/* A repeated call does not look for a newly loaded GPU runtime: its very buffers were host memory without
 * one. */
static inline void fill_envelope(cs_visit *visit)
{
    cs_call *call = visit->call;
    if (!cs_memo_recall(visit->memo) || ((call->shape->traits & CS_TUNED) && cs_touches_device_memory(call)))
        describe_afresh(visit->memo);
    cs_fingerprint_occasion(call);
    if (call->rides)
        (call->channel->has_desks ? cs_ride_load : cs_relay_load)(call);
}

static CS_INLINE cs_outcome check(cs_visit *visit)
{
    const cs_outcome outcome = cs_step_agree(visit, fill_envelope);
    return outcome.ruling == CS_PROCEED ? cs_step_judge(visit) : outcome;
}

static inline void run(cs_call *call, const cs_selection_memo *selection)
{
    if (call->shape->family == CS_REDUCE_SCATTER && cs_team_is_inter(call->channel->team))
        cs_describe_remote_parts(call);
    selection->selection.algorithm->run(call, selection->parameters);
}

/* By the time that results differ the data has moved, so only raising and aborting are left to do. */
__attribute__((noinline)) static cs_outcome run_and_compare(cs_call *call, const cs_selection_memo *selection)
{
    cs_shadow shadow;
    cs_shadow_take(&shadow, call);
    run(call, selection);
    cs_outcome outcome = cs_shadow_compare(&shadow);
    if (outcome.ruling == CS_TO_LIBRARY)
        outcome.ruling = CS_PROCEED;
    return outcome;
}

static cs_outcome move(cs_call *call, const cs_selection_memo *selection)
{
    if (!selection->selection.algorithm)
        return (cs_outcome){.ruling = CS_TO_LIBRARY};
    cs_asan_check(call);
    if (call->agreed.largest && cs_settings->check.results && cs_checks_are_on())
        return run_and_compare(call, selection);
    if (call->agreed.largest)
        run(call, selection);
    return (cs_outcome){.ruling = CS_PROCEED};
}

/* A repeated call mostly repeats its event too. */
static inline void record(const cs_visit *visit, const cs_choice *choice)
{
    const cs_call *call = visit->call;
    cs_memo *memo = visit->memo;
    cs_event *event = &memo->event;
    if (event->choice == choice && event->site == call->site && event->unchecked == call->unchecked &&
        memo->largest == call->agreed.largest && memo->flags == call->agreed.flags) {
        cs_step_date(event, visit);
    } else {
        *event = cs_step_event(visit, choice);
        memo->largest = call->agreed.largest;
        memo->flags = call->agreed.flags;
    }
    cs_trace_record(event);
}

static CS_INLINE cs_outcome take_steps(cs_visit *visit, void *unused, int *result)
{
    (void)unused;
    cs_call *call = visit->call;
    cs_outcome outcome = {.ruling = call->channel->broken ? CS_TO_LIBRARY : CS_PROCEED};
    if (outcome.ruling == CS_PROCEED && (cs_checks_are_on() || cs_may_move(call))) {
        outcome = check(visit);
    } else {
        cs_visit_show(visit);
        cs_memo_forget(visit->memo);
        cs_describe(call);
        call->agreed = call->own;
    }

    const cs_choice *choice = &cs_choice_only_checked;
    if (outcome.ruling != CS_PROCEED) {
        choice = cs_choice_after(call, outcome.ruling);
    } else if (call->shape->traits & CS_TUNED) {
        cs_selection_memo *selection = &visit->memo->selection;
        cs_select(call, selection);
        choice = selection->choice;
        outcome = move(call, selection);
    } else {
        outcome.ruling = CS_TO_LIBRARY;
    }
    cs_opening_claim_tray(call->channel, &call->line);
    if (outcome.ruling == CS_TO_LIBRARY)
        *result = cs_arguments_to_library(call->arguments);
    record(visit, choice);
    return outcome;
}

int cs_collective(const cs_arguments *arguments)
{
    cs_communicator *communicator = cs_program_communicator(arguments->comm, arguments->caller);
    if (!communicator || cs_visit_is_nested(communicator) ||
        (cs_settings->check.calls != CS_CHECK_ALL && !(cs_shapes[arguments->kind].traits & CS_TUNED)))
        return cs_arguments_to_library(arguments);
    return cs_step_through(communicator, arguments, take_steps, NULL);
}

static cs_communicator *find_for_order(MPI_Comm comm, const void *caller)
{
    cs_communicator *communicator = cs_program_communicator(comm, caller);
    if (!communicator || cs_settings->check.calls != CS_CHECK_ALL || cs_visit_is_nested(communicator) ||
        communicator->channel.broken)
        return NULL;
    return communicator;
}

static cs_outcome only_check(cs_visit *visit, void *unused, int *result)
{
    (void)unused, (void)result;
    return check(visit);
}

int cs_join(cs_kind kind, MPI_Comm comm, const void *caller)
{
    cs_communicator *communicator = find_for_order(comm, caller);
    if (!communicator)
        return MPI_SUCCESS;
    const cs_arguments arguments = {.kind = kind, .comm = comm, .caller = caller};
    return cs_step_through(communicator, &arguments, only_check, NULL);
}

void cs_announce(cs_kind kind, MPI_Comm comm, const void *caller)
{
    cs_communicator *communicator = find_for_order(comm, caller);
    if (!communicator)
        return;
    cs_requests_tidy();
    const cs_arguments arguments = {.kind = kind, .comm = comm, .caller = caller};
    CS_VISIT(visit);
    if (!cs_visit_begin(&visit, communicator, &arguments))
        return;
    cs_visit_show(&visit);
    cs_note_call(&communicator->channel, kind, visit.call->site->place, false);
}
