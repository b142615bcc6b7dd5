#include "core/visit.h"

#include <sched.h>

#include "check/ending.h"

_Thread_local char cs_this_thread;

static cs_ruling report_intrusion(const cs_call *call, const cs_communicator *communicator)
{
    const cs_site *site = communicator->occupant_site;
    cs_draft draft = cs_draft_begin(CS_CODE_CONCURRENT_CALL, CS_SEVERITY_ERROR);
    cs_draft_self(&draft, call, 0, call->arguments->file ? "fh" : "comm", -1, "calls %s in one thread",
                  cs_kind_name(call->arguments->kind));
    cs_draft_other(&draft, call, 1, call->channel->team->member, site ? site->place : (cs_place){0},
                   "is in %s in another", cs_kind_name(communicator->occupant_kind));
    cs_draft_hint(&draft,
                  "collective calls on one %s match in the order that they are made, and threads have none. "
                  "Give each thread its own %s, or let them take turns.",
                  call->arguments->file ? "file handle" : "communicator",
                  call->arguments->file ? "MPI_File_open" : "MPI_Comm_dup");
    cs_filed *filed;
    return cs_draft_file(&draft, call, &filed);
}

bool cs_visit_await_turn(cs_communicator *communicator, const cs_arguments *arguments, const cs_site *site)
{
    cs_call call = {0};
    cs_visit_introduce(&call, communicator, arguments, site);
    const cs_ruling ruling = cs_checks_are_on() ? report_intrusion(&call, communicator) : CS_PROCEED;
    if (ruling == CS_ABORT)
        cs_end_job(cs_world.self);
    if (ruling == CS_RAISE)
        return false;
    while (!cs_visit_occupy(communicator))
        sched_yield();
    return true;
}

cs_ledger *cs_visit_open_ledger(const cs_visit *visit)
{
    cs_communicator *communicator = visit->communicator;
    const cs_team *team = communicator->channel.team;
    communicator->ledger = cs_ledger_open(&(cs_ledger_heading){.id = communicator->channel.id,
                                                               .name = visit->call->name,
                                                               .is_file = communicator->path != NULL,
                                                               .size = team->size,
                                                               .first_group = cs_team_first_group(team),
                                                               .member = team->member,
                                                               .nodes = team->nodes,
                                                               .world_ranks = team->world_ranks});
    return communicator->ledger;
}
