#include "core/visit.h"

#include <sched.h>

#include "base/clock.h"
#include "check/ending.h"

/* Its address names the thread. */
static _Thread_local char this_thread;

static bool occupy(cs_communicator *communicator)
{
    const void *nobody = NULL;
    /* Without MPI_THREAD_MULTIPLE a second thread is an error in any case, and need not be caught every time.
     */
    if (!cs_world.threaded && !atomic_load_explicit(&communicator->occupant, memory_order_acquire)) {
        atomic_store_explicit(&communicator->occupant, &this_thread, memory_order_relaxed);
        return true;
    }
    return atomic_compare_exchange_strong_explicit(&communicator->occupant, &nobody, &this_thread,
                                                   memory_order_acquire, memory_order_relaxed);
}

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

static bool wait_for_turn(const cs_call *call, cs_communicator *communicator)
{
    const cs_ruling ruling =
        cs_settings->check.calls == CS_CHECK_NONE ? CS_PROCEED : report_intrusion(call, communicator);
    if (ruling == CS_ABORT)
        cs_end_job(cs_world.self);
    if (ruling == CS_RAISE)
        return false;
    while (!occupy(communicator))
        sched_yield();
    return true;
}

void cs_visit_introduce(cs_call *call, cs_communicator *communicator, const cs_arguments *arguments,
                        const cs_site *site)
{
    call->arguments = arguments;
    call->shape = &cs_shapes[arguments->kind];
    call->channel = &communicator->channel;
    call->name = communicator->path ? communicator->path : communicator->name;
    call->site = site;
    call->sequence = communicator->channel.sequence;
}

static cs_memo *blank_memo(cs_memo *memo)
{
    memo->channel = 0;
    memo->selection.choice = NULL;
    memo->call.workspace = NULL;
    memo->call.room = NULL;
    return memo;
}

bool cs_visit_begin(cs_visit *visit, cs_communicator *communicator, const cs_arguments *arguments)
{
    const cs_site *site = cs_site_find(arguments->caller);
    if (!occupy(communicator)) {
        cs_visit_introduce(&visit->spare.call, communicator, arguments, site);
        if (!wait_for_turn(&visit->spare.call, communicator))
            return false;
    }
    visit->communicator = communicator;
    visit->entered = 0;

    atomic_store_explicit(&communicator->occupant_site, site, memory_order_release);
    atomic_store_explicit(&communicator->occupant_kind, arguments->kind, memory_order_relaxed);
    communicator->channel.sequence++;

    const cs_shape *shape = &cs_shapes[arguments->kind];
    visit->workspace = shape->send && !(shape->traits & CS_NONBLOCKING) ? cs_workspace_lease() : NULL;
    cs_memo *memo =
        visit->workspace ? cs_memo_for(visit->workspace, &communicator->channel, arguments) : NULL;
    visit->memo = memo ? memo : blank_memo(&visit->spare);
    visit->call = &visit->memo->call;
    cs_visit_introduce(visit->call, communicator, arguments, site);
    visit->call->line = (cs_tray_line){.ring = visit->workspace ? visit->workspace->ring : 0};
    return true;
}

void cs_visit_show(cs_visit *visit)
{
    const cs_call *call = visit->call;
    if (visit->entered)
        return;
    visit->entered = cs_ticks();
    cs_board_enter(call->channel->id, visit->communicator->name, call->sequence, call->arguments->kind,
                   call->site->place, visit->entered);
}

void cs_visit_end(cs_visit *visit)
{
    if (!visit->communicator)
        return;
    if (visit->entered)
        cs_board_leave();
    if (visit->workspace)
        cs_workspace_return(visit->workspace);
    atomic_store_explicit(&visit->communicator->occupant, NULL, memory_order_release);
}

bool cs_visit_is_nested(const cs_communicator *communicator)
{
    return atomic_load_explicit(&communicator->occupant, memory_order_relaxed) == &this_thread;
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
