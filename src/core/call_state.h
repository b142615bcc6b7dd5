/* The state of one running call of one thread. It holds the communicator, a workspace and a
 * place on the board, and gives them back however it ends, a C++ exception from an error handler included.
 */
#ifndef CS_CORE_CALL_STATE_H
#define CS_CORE_CALL_STATE_H

#include "base/clock.h"
#include "base/history.h"
#include "core/handles/registry.h"
#include "core/select/call_cache.h"

typedef struct {
    cs_communicator *communicator;      /* NULL until the call has begun */
    uint64_t entered, agreed, finished; /* as in cs_event; 0 until they are known */
    cs_workspace *workspace;
    cs_call *call; /* the cache entry's */
    cs_cached_call *cached;
    bool is_described;

    cs_cached_call spare; /* for a call without data, or without memory */
} cs_call_state;

/* Declares a call state that ends with its scope. */
#define CS_CALL_STATE(name)                                         \
    __attribute__((cleanup(cs_call_state_end))) cs_call_state name; \
    (name).communicator = NULL

/* Its address names the thread. */
extern _Thread_local char cs_this_thread;

/* Whether this very thread is in a call on it: the library is calling an error handler of the program's. */
static inline bool cs_call_state_is_nested(const cs_communicator *communicator)
{
    return atomic_load_explicit(&communicator->owner, memory_order_relaxed) == &cs_this_thread;
}

/* False where another thread is in a call on it. Without MPI_THREAD_MULTIPLE a second thread is an error in
 * any case, and need not be caught every time. */
static inline bool cs_call_state_try_lock(cs_communicator *communicator)
{
    const void *nobody = NULL;
    if (!cs_threaded && !atomic_load_explicit(&communicator->owner, memory_order_acquire)) {
        atomic_store_explicit(&communicator->owner, &cs_this_thread, memory_order_relaxed);
        return true;
    }
    return atomic_compare_exchange_strong_explicit(&communicator->owner, &nobody, &cs_this_thread,
                                                   memory_order_acquire, memory_order_relaxed);
}

/* Reports the other thread, and then locks the communicator; or returns false if the error is to be
 * raised. */
__attribute__((cold)) bool cs_call_state_wait_for_lock(cs_communicator *communicator,
                                                       const cs_arguments *arguments, const cs_site *site);

/* Sets the fields of a call that are never taken from the call cache. */
static inline void cs_call_init(cs_call *call, cs_communicator *communicator, const cs_arguments *arguments,
                                const cs_site *site)
{
    call->arguments = arguments;
    call->shape = &cs_shapes[arguments->kind];
    call->channel = &communicator->channel;
    call->name = communicator->path ? communicator->path : communicator->name;
    call->site = site;
    call->sequence = cs_channel_sequence(&communicator->channel);
}

/* Locks the communicator, numbers the call, leases a workspace and points state->call at its cache entry.
 * False where another thread is in a call on the communicator, and that error is to be raised. */
static CS_INLINE bool cs_call_state_begin(cs_call_state *state, cs_communicator *communicator,
                                          const cs_arguments *arguments)
{
    const cs_site *site = cs_site_find(arguments->caller);
    if (!cs_call_state_try_lock(communicator) && !cs_call_state_wait_for_lock(communicator, arguments, site))
        return false;
    state->communicator = communicator;
    state->entered = state->finished = 0;
    state->is_described = false;

    atomic_store_explicit(&communicator->owner_site, site, memory_order_release);
    atomic_store_explicit(&communicator->owner_kind, arguments->kind, memory_order_relaxed);
    cs_channel_count_calls(&communicator->channel, 1);
    if (communicator->channel.team->size > 1)
        cs_history_add(&cs_history.collectives, communicator->channel.id);

    const cs_shape *shape = &cs_shapes[arguments->kind];
    const bool is_cached = (shape->traits & (CS_TUNED | CS_NONBLOCKING)) || shape->send;
    cs_workspace *workspace = is_cached ? cs_workspace_lease() : NULL;
    cs_cached_call *cached =
        workspace ? cs_call_cache_entry(workspace, &communicator->channel, arguments, site) : NULL;
    if (!cached)
        cached = cs_call_cache_blank(&state->spare);
    state->workspace = workspace;
    state->cached = cached;
    state->call = &cached->call;
    cs_call_init(&cached->call, communicator, arguments, site);
    cached->call.agreement = (cs_agreement){.fifo = workspace ? workspace->fifo : 0};
    return true;
}

/* Before a wait: no data has moved so far. The first starts the call's clock, and puts it on the board. */
static inline void cs_call_state_publish(cs_call_state *state)
{
    const cs_call *call = state->call;
    state->agreed = cs_ticks();
    if (state->entered)
        return;
    state->entered = state->agreed;
    cs_board_enter(call->channel->id, state->communicator->name, call->sequence, call->arguments->kind,
                   call->site->place, state->entered);
}

static CS_INLINE void cs_call_state_end(cs_call_state *state)
{
    if (!state->communicator)
        return;
    if (state->entered)
        cs_board_leave();
    if (state->workspace)
        cs_workspace_return(state->workspace);
    atomic_store_explicit(&state->communicator->owner, NULL, memory_order_release);
}

/* At the communicator's first recorded call. */
cs_comm_stats *cs_call_state_open_stats(const cs_call_state *state);

#endif
