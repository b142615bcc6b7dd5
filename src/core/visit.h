/* A visit: one thread's stay on a communicator for one call. It holds the communicator, a workspace and a
 * seat on the board, and gives them back however it ends, a C++ exception from an error handler included.
 */
#ifndef CS_CORE_VISIT_H
#define CS_CORE_VISIT_H

#include "base/clock.h"
#include "core/memo.h"
#include "core/registry.h"

typedef struct {
    cs_communicator *communicator; /* NULL until the visit has begun */
    uint64_t entered, agreed;      /* as in cs_event */
    cs_workspace *workspace;
    cs_call *call; /* the memo's */
    cs_memo *memo;

    cs_memo spare; /* for a call without data, or without memory */
} cs_visit;

/* Declares a visit that ends with its scope. */
#define CS_VISIT(name)                                    \
    __attribute__((cleanup(cs_visit_end))) cs_visit name; \
    (name).communicator = NULL

/* Its address names the thread. */
extern _Thread_local char cs_this_thread;

/* Whether this very thread is in a call on it: the library is calling an error handler of the program's. */
static inline bool cs_visit_is_nested(const cs_communicator *communicator)
{
    return atomic_load_explicit(&communicator->occupant, memory_order_relaxed) == &cs_this_thread;
}

/* False where another thread is in a call on it. Without MPI_THREAD_MULTIPLE a second thread is an error in
 * any case, and need not be caught every time. */
static inline bool cs_visit_occupy(cs_communicator *communicator)
{
    const void *nobody = NULL;
    if (!cs_world.threaded && !atomic_load_explicit(&communicator->occupant, memory_order_acquire)) {
        atomic_store_explicit(&communicator->occupant, &cs_this_thread, memory_order_relaxed);
        return true;
    }
    return atomic_compare_exchange_strong_explicit(&communicator->occupant, &nobody, &cs_this_thread,
                                                   memory_order_acquire, memory_order_relaxed);
}

/* Reports the other thread, and then occupies the communicator; or returns false if the error is to be
 * raised. */
__attribute__((cold)) bool cs_visit_await_turn(cs_communicator *communicator, const cs_arguments *arguments,
                                               const cs_site *site);

/* What a visit sets in a call. Also for a call that makes none. */
static inline void cs_visit_introduce(cs_call *call, cs_communicator *communicator,
                                      const cs_arguments *arguments, const cs_site *site)
{
    call->arguments = arguments;
    call->shape = &cs_shapes[arguments->kind];
    call->channel = &communicator->channel;
    call->name = communicator->path ? communicator->path : communicator->name;
    call->site = site;
    call->sequence = cs_channel_sequence(&communicator->channel);
}

/* Numbers the call, and sets what stands above the description in visit->call. False as cs_visit_await_turn.
 */
static CS_INLINE bool cs_visit_begin(cs_visit *visit, cs_communicator *communicator,
                                     const cs_arguments *arguments)
{
    const cs_site *site = cs_site_find(arguments->caller);
    if (!cs_visit_occupy(communicator) && !cs_visit_await_turn(communicator, arguments, site))
        return false;
    visit->communicator = communicator;
    visit->entered = 0;

    atomic_store_explicit(&communicator->occupant_site, site, memory_order_release);
    atomic_store_explicit(&communicator->occupant_kind, arguments->kind, memory_order_relaxed);
    cs_channel_set_sequence(&communicator->channel, communicator->channel.sequence + 1);

    const cs_shape *shape = &cs_shapes[arguments->kind];
    cs_workspace *workspace = shape->send && !(shape->traits & CS_NONBLOCKING) ? cs_workspace_lease() : NULL;
    cs_memo *memo = workspace ? cs_memo_for(workspace, &communicator->channel, arguments) : NULL;
    if (!memo)
        memo = cs_memo_blank(&visit->spare);
    visit->workspace = workspace;
    visit->memo = memo;
    visit->call = &memo->call;
    cs_visit_introduce(&memo->call, communicator, arguments, site);
    memo->call.line = (cs_tray_line){.ring = workspace ? workspace->ring : 0};
    return true;
}

/* Before a wait: no data has moved so far. The first starts the call's clock, and puts it on the board. */
static inline void cs_visit_show(cs_visit *visit)
{
    const cs_call *call = visit->call;
    visit->agreed = cs_ticks();
    if (visit->entered)
        return;
    visit->entered = visit->agreed;
    cs_board_enter(call->channel->id, visit->communicator->name, call->sequence, call->arguments->kind,
                   call->site->place, visit->entered);
}

static CS_INLINE void cs_visit_end(cs_visit *visit)
{
    if (!visit->communicator)
        return;
    if (visit->entered)
        cs_board_leave();
    if (visit->workspace)
        cs_workspace_return(visit->workspace);
    atomic_store_explicit(&visit->communicator->occupant, NULL, memory_order_release);
}

/* At the communicator's first recorded call. */
cs_ledger *cs_visit_open_ledger(const cs_visit *visit);

#endif
