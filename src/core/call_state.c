#include "core/call_state.h"

#include <sched.h>

#include "check/report/ending.h"

_Thread_local char cs_this_thread;

static cs_action report_concurrent_call(const cs_call *call, const cs_communicator *communicator)
{
    const cs_site *site = communicator->owner_site;
    cs_draft draft = cs_draft_begin(CS_CODE_CONCURRENT_CALL, CS_SEVERITY_ERROR);
    cs_draft_self(&draft, call, 0, call->arguments->file ? "fh" : "comm", -1, "calls %s in one thread",
                  cs_kind_name(call->arguments->kind));
    cs_draft_other(&draft, call, 1, call->channel->team->member, site ? site->place : (cs_place){0},
                   "is in %s in another", cs_kind_name(communicator->owner_kind));
    cs_draft_hint(&draft,
                  "collective calls on one %s match in the order that they are made, and threads have none. "
                  "Give each thread its own %s, or let them take turns.",
                  call->arguments->file ? "file handle" : "communicator",
                  call->arguments->file ? "MPI_File_open" : "MPI_Comm_dup");
    cs_stored_finding *stored;
    return cs_draft_submit(&draft, call, &stored);
}

bool cs_call_state_wait_for_lock(cs_communicator *communicator, const cs_arguments *arguments,
                                 const cs_site *site)
{
    cs_call call = {0};
    cs_call_init(&call, communicator, arguments, site);
    /* With one member, calls match in any order. */
    const bool is_harmless = cs_threaded && call.channel->team->size == 1;
    const cs_action action =
        cs_checks_are_on() && !is_harmless ? report_concurrent_call(&call, communicator) : CS_PROCEED;
    if (action == CS_ABORT)
        cs_end_job(cs_world.self);
    if (action == CS_RAISE)
        return false;
    while (!cs_call_state_try_lock(communicator))
        sched_yield();
    return true;
}

cs_comm_stats *cs_call_state_open_stats(const cs_call_state *state)
{
    cs_communicator *communicator = state->communicator;
    cs_team *team = communicator->channel.team;
    communicator->comm_stats =
        cs_trace_comm_open(&(cs_comm_stats_heading){.id = communicator->channel.id,
                                                    .name = state->call->name,
                                                    .is_file = communicator->path != NULL,
                                                    .size = team->size,
                                                    .first_group = cs_team_first_group(team),
                                                    .member = team->member,
                                                    .nodes = team->nodes,
                                                    .world_ranks = team->world_ranks,
                                                    .members = cs_team_hash(team)});
    return communicator->comm_stats;
}
