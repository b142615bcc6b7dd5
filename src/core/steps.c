#include "core/steps.h"

#include "base/clock.h"
#include "call/describe.h"
#include "call/device.h"
#include "check/buffers.h"
#include "check/ending.h"
#include "check/fingerprint.h"
#include "check/results.h"
#include "coll/ride.h"
#include "core/agree.h"
#include "core/visit.h"
#include "transport/note.h"

static const cs_choice stopped = {"none", "a check stopped the call"};
static const cs_choice wrong = {"library", "the ranks' arguments are wrong or do not agree"};
static const cs_choice out_of_step = {"library", "an earlier call on this communicator did not match"};

static bool checks_are_on(void)
{
    return cs_settings->check.calls != CS_CHECK_NONE;
}

static bool touches_device_memory(const cs_call *call)
{
    return cs_device_runtime_seen && (cs_device_holds(&call->send) || cs_device_holds(&call->receive));
}

/* All that follows from a rank's own arguments. */
static void describe_and_prepare(cs_call *call, bool may_move)
{
    cs_describe(call);
    if (call->described && checks_are_on())
        cs_check_buffers(call);
    cs_fingerprint(call);
    if (!call->described || !may_move || (call->own.flags & CS_FAULT))
        return;
    cs_device_look_for_runtimes();
    if (touches_device_memory(call))
        call->own.flags |= CS_DEVICE_MEMORY;
    else
        cs_select_prepare(call);
}

static void fill_envelope(cs_visit *visit, bool may_move)
{
    cs_call *call = visit->call;
    if (!cs_memo_recall(visit->memo) || (may_move && touches_device_memory(call))) {
        cs_memo_forget(visit->memo);
        describe_and_prepare(call, may_move);
        cs_memo_keep(visit->memo);
    }
    cs_fingerprint_occasion(call);
    if (call->rides)
        cs_ride_load(call);
}

static cs_outcome check(cs_visit *visit, bool may_move)
{
    cs_call *call = visit->call;
    cs_vigil vigil;
    cs_vigil_begin(&vigil, call);
    bool attached = true;
    if (cs_opening_should_attach(call->channel)) {
        cs_visit_show(visit);
        attached = cs_attach(call, &vigil);
    }
    fill_envelope(visit, may_move);
    if (attached)
        cs_agree_begin(call);
    cs_visit_show(visit);
    if (may_move)
        cs_device_look_for_runtimes();
    if (!attached || !cs_agree_end(call, &vigil))
        return cs_vigil_conclude(&vigil);
    if (!cs_is_suspicious(call))
        return (cs_outcome){.ruling = CS_PROCEED};
    return cs_judge(call, &visit->communicator->leniency);
}

static void run(cs_call *call, const cs_selection_memo *selection)
{
    if (call->shape->family == CS_REDUCE_SCATTER && cs_team_is_inter(call->channel->team))
        cs_describe_remote_parts(call);
    selection->selection.algorithm->run(call, selection->parameters);
}

/* By the time that results differ the data has moved, so only raising and aborting are left to do. */
static cs_outcome run_and_compare(cs_call *call, const cs_selection_memo *selection)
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
    if (call->agreed.largest && cs_settings->check.results && checks_are_on())
        return run_and_compare(call, selection);
    if (call->agreed.largest)
        run(call, selection);
    return (cs_outcome){.ruling = CS_PROCEED};
}

static void record(const cs_visit *visit, const cs_choice *choice, bool checked, uint64_t agreed)
{
    const cs_call *call = visit->call;
    cs_trace_record(
        &(cs_event){.kind = call->arguments->kind,
                    .site = call->site,
                    .ledger = cs_visit_ledger(visit),
                    .sequence = call->sequence,
                    .choice = choice,
                    .checked = checked,
                    .unchecked = call->unchecked,
                    .sent = call->send.bytes,
                    .received = call->receive.bytes,
                    .blocks = call->send.blocks,
                    .first_peer = call->send.peers.first,
                    .block_count = call->send.count == call->send.peers.size ? call->send.count : 0,
                    .entered = visit->entered,
                    .agreed = agreed,
                    .finished = cs_ticks()});
}

static cs_outcome take_steps(cs_visit *visit, int *result)
{
    cs_call *call = visit->call;
    const bool may_move = cs_select_may_move(call->shape->tunable), broken = call->channel->broken;
    cs_outcome outcome = {.ruling = broken ? CS_TO_LIBRARY : CS_PROCEED};
    if (!broken && (may_move || checks_are_on())) {
        outcome = check(visit, may_move);
    } else {
        cs_visit_show(visit);
        cs_memo_forget(visit->memo);
        cs_describe(call);
        call->agreed = call->own;
    }
    const uint64_t agreed = cs_ticks();

    const cs_choice *choice = broken ? &out_of_step : outcome.ruling == CS_TO_LIBRARY ? &wrong : &stopped;
    if (outcome.ruling == CS_PROCEED) {
        cs_selection_memo *selection = &visit->memo->selection;
        cs_select(call, selection);
        choice = selection->choice;
        outcome = move(call, selection);
    }
    if (outcome.ruling == CS_TO_LIBRARY)
        *result = cs_arguments_to_library(call->arguments);
    record(visit, choice, !broken && checks_are_on(), agreed);
    return outcome;
}

/* Outside the visit: the handler may make calls of its own, or never return. */
static int raise_error(MPI_Comm comm, cs_code code)
{
    PMPI_Comm_call_errhandler(comm, cs_code_error_class(code));
    return cs_code_error_class(code);
}

int cs_collective(const cs_arguments *arguments)
{
    cs_communicator *communicator = cs_registry_find(arguments->comm);
    if (!communicator || cs_visit_is_nested(communicator))
        return cs_arguments_to_library(arguments);
    int result = MPI_SUCCESS;
    cs_outcome outcome = {.ruling = CS_RAISE, .code = CS_CODE_CONCURRENT_CALL};
    {
        CS_VISIT(visit);
        if (cs_visit_begin(&visit, communicator, arguments))
            outcome = take_steps(&visit, &result);
        if (outcome.ruling == CS_ABORT)
            cs_end_job_together(visit.call);
    }
    return outcome.ruling == CS_RAISE ? raise_error(arguments->comm, outcome.code) : result;
}

static cs_communicator *find_for_order(MPI_Comm comm)
{
    cs_communicator *communicator = cs_registry_find(comm);
    if (!communicator || cs_settings->check.calls != CS_CHECK_ALL || cs_visit_is_nested(communicator) ||
        communicator->channel.broken)
        return NULL;
    return communicator;
}

int cs_join(cs_kind kind, MPI_Comm comm, const void *caller)
{
    cs_communicator *communicator = find_for_order(comm);
    if (!communicator)
        return MPI_SUCCESS;
    const cs_arguments arguments = {.kind = kind, .comm = comm, .caller = caller};
    cs_outcome outcome = {.ruling = CS_RAISE, .code = CS_CODE_CONCURRENT_CALL};
    {
        CS_VISIT(visit);
        if (cs_visit_begin(&visit, communicator, &arguments))
            outcome = check(&visit, false);
        if (outcome.ruling == CS_ABORT)
            cs_end_job_together(visit.call);
    }
    return outcome.ruling == CS_RAISE ? raise_error(comm, outcome.code) : MPI_SUCCESS;
}

void cs_announce(cs_kind kind, MPI_Comm comm, const void *caller)
{
    cs_communicator *communicator = find_for_order(comm);
    if (!communicator)
        return;
    const cs_arguments arguments = {.kind = kind, .comm = comm, .caller = caller};
    CS_VISIT(visit);
    if (!cs_visit_begin(&visit, communicator, &arguments))
        return;
    cs_visit_show(&visit);
    cs_note_call(&communicator->channel, kind, visit.call->site->place, false);
}
