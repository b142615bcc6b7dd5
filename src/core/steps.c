#include "core/steps.h"

#include "base/clock.h"
#include "call/describe.h"
#include "call/device.h"
#include "check/buffers.h"
#include "check/ending.h"
#include "check/fingerprint.h"
#include "check/results.h"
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

static void look_for_device_memory(cs_call *call)
{
    const int members = call->channel->team->size;
    if (cs_device_runtime_loaded() &&
        (cs_device_holds(&call->send, members) || cs_device_holds(&call->receive, members)))
        call->own.flags |= CS_DEVICE_MEMORY;
}

/* All that a rank can do alone, ending in its envelope. */
static void describe_and_prepare(cs_call *call, bool may_move)
{
    cs_describe(call);
    if (call->described && checks_are_on())
        cs_check_buffers(call);
    if (call->described && may_move) {
        look_for_device_memory(call);
        if (!(call->own.flags & (CS_FAULT | CS_DEVICE_MEMORY)))
            cs_select_prepare(call);
    }
    cs_fingerprint(call);
}

static cs_outcome check(cs_visit *visit, bool may_move)
{
    cs_call *call = &visit->call;
    cs_vigil vigil;
    cs_vigil_begin(&vigil, call);
    const bool attached = !cs_opening_should_attach(call->channel) || cs_attach(call, &vigil);
    describe_and_prepare(call, may_move);
    if (!attached || !cs_agree(call, &vigil))
        return cs_vigil_conclude(&vigil);
    if (!cs_is_suspicious(call))
        return (cs_outcome){.ruling = CS_PROCEED};
    return cs_judge(call, &visit->communicator->leniency);
}

static void run(cs_call *call, const cs_selection *selection)
{
    if (call->shape->family == CS_REDUCE_SCATTER && cs_team_is_inter(call->channel->team))
        cs_describe_remote_parts(call);
    int64_t presets[CS_MAX_PARAMETERS];
    selection->algorithm->run(call, cs_selection_parameters(selection, presets));
}

/* By the time that results differ the data has moved, so only raising and aborting are left to do. */
static cs_outcome run_and_compare(cs_call *call, const cs_selection *selection)
{
    cs_shadow shadow;
    cs_shadow_take(&shadow, call);
    run(call, selection);
    cs_outcome outcome = cs_shadow_compare(&shadow);
    if (outcome.ruling == CS_TO_LIBRARY)
        outcome.ruling = CS_PROCEED;
    return outcome;
}

static cs_outcome move(cs_call *call, const cs_selection *selection)
{
    if (!selection->algorithm)
        return (cs_outcome){.ruling = CS_TO_LIBRARY};
    if (call->agreed.largest && cs_settings->check.results && checks_are_on())
        return run_and_compare(call, selection);
    if (call->agreed.largest)
        run(call, selection);
    return (cs_outcome){.ruling = CS_PROCEED};
}

static void record(const cs_visit *visit, const cs_choice *choice, bool checked, uint64_t agreed)
{
    const cs_call *call = &visit->call;
    cs_trace_record(&(cs_event){.kind = call->arguments->kind,
                                .site = call->site,
                                .ledger = cs_visit_ledger(visit),
                                .sequence = call->channel->sequence,
                                .choice = choice,
                                .checked = checked,
                                .unchecked = call->unchecked,
                                .sent = call->send.bytes,
                                .received = call->receive.bytes,
                                .blocks = call->send.blocks,
                                .entered = visit->entered,
                                .agreed = agreed,
                                .finished = cs_ticks()});
}

static cs_outcome take_steps(cs_visit *visit, int *result)
{
    cs_call *call = &visit->call;
    const bool may_move = cs_select_may_move(call->shape->tunable), broken = call->channel->broken;
    cs_outcome outcome = {.ruling = broken ? CS_TO_LIBRARY : CS_PROCEED};
    if (!broken && (may_move || checks_are_on())) {
        outcome = check(visit, may_move);
    } else {
        cs_describe(call);
        call->agreed = call->own;
    }
    const uint64_t agreed = cs_ticks();

    const cs_choice *choice = broken ? &out_of_step : outcome.ruling == CS_TO_LIBRARY ? &wrong : &stopped;
    if (outcome.ruling == CS_PROCEED) {
        const cs_selection selection = cs_select(call);
        choice = cs_selection_choice(&selection, &visit->communicator->selection);
        outcome = move(call, &selection);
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
            cs_end_job_together(&visit.call);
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
            cs_end_job_together(&visit.call);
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
    if (cs_visit_begin(&visit, communicator, &arguments))
        cs_note_call(&communicator->channel, kind, visit.call.site->place, false);
}
