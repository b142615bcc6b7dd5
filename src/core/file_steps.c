#include "core/file_steps.h"

#include <errno.h>

#include "base/real.h"
#include "call/describe.h"
#include "check/alone.h"
#include "check/conflict.h"
#include "check/ending.h"
#include "check/file_rules.h"
#include "check/fingerprint.h"
#include "core/step.h"
#include "io/hints.h"
#include "io/reach.h"
#include "io/two_phase.h"

/* Under these, some member does not know where in the file its bytes lie. */
enum { UNPLACED = CS_NO_MEMORY | CS_UNDECODED | CS_OTHER_DATAREP | CS_SEQUENTIAL_MODE };

static const cs_choice declined = {"library", "two_phase cannot serve: a rank has no memory for it"};

int cs_file_raise_errno(MPI_File handle, int error)
{
    const int error_class = error == ENOSPC ? MPI_ERR_NO_SPACE : error == EDQUOT ? MPI_ERR_QUOTA : MPI_ERR_IO;
    PMPI_File_call_errhandler(handle, error_class);
    return error_class;
}

void cs_file_describe_access(cs_call *call)
{
    cs_access *access = call->access;
    const cs_file *file = access->file;
    const cs_file_arguments *given = call->arguments->file;
    cs_describe(call);
    cs_fingerprint(call);
    access->writes = call->shape->family == CS_FILE_WRITE;
    MPI_Offset position = call->shape->traits & CS_AT_OFFSET ? given->offset : 0;
    if (!(call->shape->traits & CS_AT_OFFSET) && call->send.bytes + call->receive.bytes && file->view.etype &&
        file->view.native && file->view.filetype->size && !(file->mode & MPI_MODE_SEQUENTIAL))
        if ((position = file->position) < 0)
            PMPI_File_get_position(given->handle, &position);
    access->position = position;
    cs_check_access(call);
    cs_reach_measure(call);
}

static void fill_for_access(cs_visit *visit)
{
    cs_memo_forget(visit->memo);
    cs_file_describe_access(visit->call);
    cs_step_prepare(visit->call);
    cs_fingerprint_occasion(visit->call);
}

static void fill_for_others(cs_visit *visit)
{
    cs_call *call = visit->call;
    cs_describe(call);
    cs_fingerprint(call);
    if (call->shape->family == CS_FILE_VIEW)
        cs_check_view(call);
    else
        cs_check_file_state(call);
    cs_fingerprint_occasion(call);
}

static cs_outcome check(cs_visit *visit, void (*fill)(cs_visit *visit))
{
    cs_call *call = visit->call;
    if (call->channel->broken || !(cs_checks_are_on() || cs_may_move(call))) {
        cs_visit_show(visit);
        fill(visit);
        call->access->view.same_everywhere = true;
        call->agreed = call->own;
        return (cs_outcome){.ruling = call->channel->broken ? CS_TO_LIBRARY : CS_PROCEED};
    }
    const cs_outcome outcome = cs_step_agree(visit, fill);
    if (outcome.ruling != CS_PROCEED)
        return outcome;
    /* For a view this sum compares the filetypes, which may well differ. */
    if (call->shape->family == CS_FILE_VIEW) {
        call->access->view.same_everywhere =
            !call->agreed.representation || (call->agreed.flags & CS_UNDECODED);
        call->agreed.representation = 0;
    }
    return cs_step_judge(visit);
}

static bool looks_for_conflict(const cs_call *call)
{
    const bool muted = cs_settings->check.has_severity[CS_CODE_WRITE_CONFLICT] &&
                       cs_settings->check.severity[CS_CODE_WRITE_CONFLICT] == CS_SEVERITY_OFF;
    /* In atomic mode the standard says what writes that overlap do. */
    return call->access->writes && call->access->interleaves && cs_checks_are_on() && !muted &&
           !(call->agreed.flags & (CS_ATOMIC_MODE | CS_VIEW_TURNS_BACK));
}

/* Two-phase writing finds a conflict as it goes, which is too late only where that is an error. */
static bool conflict_can_wait(const cs_algorithm *algorithm)
{
    return algorithm == &cs_algorithm_two_phase &&
           cs_settings->check.severity[CS_CODE_WRITE_CONFLICT] != CS_SEVERITY_ERROR;
}

static cs_outcome select_and_move(cs_visit *visit, const cs_choice **choice)
{
    cs_call *call = visit->call;
    cs_access *access = call->access;
    const bool meets = cs_checks_are_on() || cs_may_move(call);
    if (meets && call->agreed.largest && !(call->agreed.flags & UNPLACED))
        cs_reach_share(call);
    cs_selection_memo *selection = &visit->memo->selection;
    cs_select(call, selection);
    const cs_algorithm *algorithm = selection->selection.algorithm;
    *choice = selection->choice;

    const bool looks = looks_for_conflict(call), looks_first = looks && !conflict_can_wait(algorithm);
    if (looks_first && !cs_two_phase_find_conflict(call))
        call->unchecked = "write-conflict";
    if (looks_first && access->conflict >= 0) {
        const cs_outcome outcome = cs_report_conflict(call);
        if (outcome.ruling != CS_PROCEED) {
            *choice = cs_choice_after(call, outcome.ruling);
            return outcome;
        }
    }
    if (algorithm && call->agreed.largest)
        algorithm->run(call, selection->parameters);
    if (access->declined)
        *choice = &declined;
    if (looks && !looks_first && access->conflict >= 0)
        cs_report_conflict(call);
    return (cs_outcome){.ruling = algorithm && !access->declined ? CS_PROCEED : CS_TO_LIBRARY};
}

static void set_status(MPI_Status *status, int64_t bytes)
{
    if (status == MPI_STATUS_IGNORE)
        return;
    PMPI_Status_set_elements_x(status, MPI_BYTE, bytes);
    PMPI_Status_set_cancelled(status, false);
}

/* The library keeps the individual pointer, for the independent calls. It moves by the amount asked. */
static void finish_own_access(const cs_call *call, cs_open_file *open)
{
    const cs_access *access = call->access;
    const cs_view *view = &open->file.view;
    const int64_t asked = call->send.bytes + call->receive.bytes;
    if (!(call->shape->traits & CS_AT_OFFSET) && asked && view->filetype->size) {
        open->file.position = access->position + asked / view->etype->size;
        cs_real.File_seek(open->handle, open->file.position, MPI_SEEK_SET);
    }
    if (!(call->shape->traits & CS_SPLIT)) {
        set_status(call->arguments->file->status, access->moved);
        return;
    }
    open->split.is_ours = true;
    open->split.moved = access->moved;
    open->split.error = access->error;
}

static cs_outcome access_steps(cs_visit *visit, cs_open_file *open, int *result)
{
    cs_call *call = visit->call;
    const cs_access *access = call->access;
    cs_outcome outcome = check(visit, fill_for_access);
    const cs_choice *choice = cs_choice_after(call, outcome.ruling);
    if (outcome.ruling == CS_PROCEED)
        outcome = select_and_move(visit, &choice);
    if (outcome.ruling == CS_PROCEED)
        finish_own_access(call, open);
    if (outcome.ruling == CS_TO_LIBRARY) {
        open->file.position = -1;
        *result = cs_arguments_to_library(call->arguments);
    }
    if ((call->shape->traits & CS_SPLIT) && outcome.ruling <= CS_TO_LIBRARY && *result == MPI_SUCCESS)
        open->file.open_split = call->arguments->kind;

    cs_event event = cs_step_event(visit, choice);
    event.file =
        &(cs_file_figures){access->reach.pieces, access->system_calls, access->reach.low, access->reach.high};
    if (outcome.ruling == CS_PROCEED)
        *(access->writes ? &event.sent : &event.received) = access->moved;
    cs_trace_record(&event);
    return outcome;
}

static cs_outcome view_steps(cs_visit *visit, cs_open_file *open, int *result)
{
    cs_call *call = visit->call;
    cs_view *view = &call->access->view;
    const cs_outcome outcome = check(visit, fill_for_others);
    if (outcome.ruling <= CS_TO_LIBRARY &&
        (*result = cs_arguments_to_library(call->arguments)) == MPI_SUCCESS) {
        cs_view_retain(view);
        cs_view_release(&open->file.view);
        open->file.view = *view;
        open->file.position = 0;
        cs_hints_read(&open->file.hints, call->arguments->file->info);
    }
    /* A view that broke a rule is the library's to interpret. So is whatever a refused one has left. */
    if (outcome.ruling == CS_TO_LIBRARY || *result != MPI_SUCCESS) {
        cs_view_release(&open->file.view);
        open->file.view = (cs_view){.same_everywhere = true};
    }
    cs_event event =
        cs_step_event(visit, outcome.ruling == CS_PROCEED ? &cs_choice_only_checked
                                                          : cs_choice_after(call, outcome.ruling));
    cs_trace_record(&event);
    return outcome;
}

static cs_outcome join_steps(cs_visit *visit, cs_open_file *open, int *result)
{
    (void)open;
    *result = MPI_SUCCESS;
    return check(visit, fill_for_others);
}

static int visit_file(cs_open_file *open, cs_arguments *arguments,
                      cs_outcome (*steps)(cs_visit *, cs_open_file *, int *))
{
    cs_access access = {.file = &open->file, .conflict = -1};
    int result = MPI_SUCCESS;
    cs_outcome outcome = {.ruling = CS_RAISE, .code = CS_CODE_CONCURRENT_CALL};
    arguments->comm = open->file.comm;
    {
        CS_VISIT(visit);
        if (cs_visit_begin(&visit, open->communicator, arguments)) {
            visit.call->access = &access;
            outcome = steps(&visit, open, &result);
        }
        if (outcome.ruling == CS_ABORT)
            cs_end_job_together(visit.call);
    }
    if (outcome.ruling == CS_RAISE)
        return cs_step_raise(arguments, cs_code_error_class(outcome.code));
    return access.error && !(cs_shapes[arguments->kind].traits & CS_SPLIT)
               ? cs_file_raise_errno(open->handle, access.error)
               : result;
}

static cs_open_file *find(MPI_File handle)
{
    cs_open_file *open = cs_files_find(handle);
    return open && !cs_visit_is_nested(open->communicator) ? open : NULL;
}

int cs_file_access(cs_arguments *arguments)
{
    cs_open_file *open = find(arguments->file->handle);
    return open ? visit_file(open, arguments, access_steps) : cs_arguments_to_library(arguments);
}

int cs_file_access_end(MPI_File handle, const void *buffer, MPI_Status *status,
                       int (*library)(MPI_File, const void *, MPI_Status *))
{
    cs_open_file *open = find(handle);
    if (open)
        open->file.open_split = CS_KIND_COUNT;
    if (!open || !open->split.is_ours)
        return library(handle, buffer, status);
    open->split.is_ours = false;
    set_status(status, open->split.moved);
    return open->split.error ? cs_file_raise_errno(handle, open->split.error) : MPI_SUCCESS;
}

int cs_file_set_view(cs_arguments *arguments)
{
    cs_open_file *open = find(arguments->file->handle);
    return open ? visit_file(open, arguments, view_steps) : cs_arguments_to_library(arguments);
}

int cs_file_join(cs_kind kind, MPI_File handle, const void *caller, cs_open_file **open)
{
    cs_arguments arguments = {.kind = kind, .file = &(cs_file_arguments){.handle = handle}, .caller = caller};
    *open = find(handle);
    return *open ? visit_file(*open, &arguments, join_steps) : MPI_SUCCESS;
}

int cs_file_use_shared_pointer(cs_kind kind, MPI_File handle, const void *caller, cs_open_file **open)
{
    *open = find(handle);
    if (!*open)
        return MPI_SUCCESS;
    const cs_arguments arguments = {
        .kind = kind, .file = &(cs_file_arguments){.handle = handle}, .caller = caller};
    cs_call call = {.access = &(cs_access){.file = &(*open)->file}};
    cs_visit_introduce(&call, (*open)->communicator, &arguments, cs_site_find(caller));
    cs_check_file_state(&call);
    return cs_report_own_fault(&call) == CS_RAISE
               ? cs_step_raise(&arguments, cs_code_error_class(call.fault.code))
               : MPI_SUCCESS;
}
