#include "trace/trace.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/threads.h"
#include "trace/arrivals.h"
#include "trace/callers.h"
#include "trace/comm_stats.h"
#include "trace/queue.h"
#include "trace/site_stats.h"
#include "trace/totals.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned thread_number; /* from 1; 0 before the thread's first event */

static struct {
    atomic_bool is_paused;
    atomic_bool is_plain; /* not paused, and without MPI_THREAD_MULTIPLE */
    int64_t paused_calls;
    cs_trace_level level;
    int64_t call_depth;
    cs_count calls, checked; /* those in no site statistics */

    unsigned threads;
    int rank;
} trace;

static void lock(void)
{
    cs_lock_if_threaded(&mutex);
}

static void unlock(void)
{
    cs_unlock_if_threaded(&mutex);
}

/* The rank's place in the order that takes the first rank of each node, then the second of each, and so on.
 */
static int place_across_nodes(int world_rank, int world_size, const int *node_of)
{
    int *seen = calloc((size_t)world_size, sizeof *seen); /* by node */
    if (!seen)
        return world_size;
    const int node = node_of[world_rank];
    int local_rank = 0, place = 0;
    for (int rank = 0; rank < world_rank; rank++)
        local_rank += node_of[rank] == node;
    for (int rank = 0; rank < world_size; rank++)
        place += seen[node_of[rank]]++ < local_rank + (node_of[rank] < node);
    free(seen);
    return place;
}

void cs_trace_start(const cs_config *config, int world_rank, int world_size, const int *node_of)
{
    cs_trace_pause(trace.is_paused);
    trace.level = config->trace.level;
    trace.call_depth = config->trace.call_depth;
    trace.rank = world_rank;
    const int64_t writers = cs_min(world_size, config->trace.max_ranks);
    if (trace.level == CS_TRACE_EVENTS &&
        (writers == world_size || place_across_nodes(world_rank, world_size, node_of) < writers))
        cs_queue_start(world_rank, node_of[world_rank], config->trace.max_bytes / writers);
    const cs_moment now = cs_timeline_moment();
    cs_arrivals_start(&now);
}

void cs_trace_allow_threads(void)
{
    cs_trace_pause(trace.is_paused);
}

void cs_trace_pause(bool paused)
{
    trace.is_paused = paused;
    trace.is_plain = !paused && !cs_threaded;
}

cs_comm_stats *cs_trace_comm_open(const cs_comm_stats_heading *heading)
{
    lock();
    cs_totals_lock();
    cs_comm_stats *comm_stats = cs_comm_stats_create(heading);
    cs_totals_unlock();
    unlock();
    return comm_stats;
}

void cs_trace_comm_rename(cs_comm_stats *comm_stats, const char *name)
{
    lock();
    cs_comm_stats_set_name(comm_stats, name);
    unlock();
}

void cs_trace_comm_close(cs_comm_stats *comm_stats)
{
    lock();
    cs_totals_lock();
    cs_comm_stats_retire(comm_stats);
    cs_totals_unlock();
    unlock();
}

/* Never negative, although the thread may have moved to a core whose counter is behind. */
static inline int64_t ticks_between(uint64_t from, uint64_t to)
{
    return cs_max((int64_t)(to - from), 0);
}

/* What only the first call of a thread, or on a communicator, has to do. */
__attribute__((cold)) static void introduce(cs_comm_stats *comm_stats)
{
    if (thread_number == 0)
        thread_number = ++trace.threads;
    if (!comm_stats->is_announced)
        cs_queue_announce(cs_comm_stats_copy_heading(comm_stats));
    comm_stats->is_announced = true;
}

static CS_INLINE void keep_event(const cs_event *event, cs_site_stats *site_stats, int64_t waiting,
                                 int64_t moving)
{
    if (!event->comm_stats->is_announced || thread_number == 0)
        introduce(event->comm_stats);
    cs_record *record = cs_queue_blank();
    if (!record)
        return;
    record->site_stats = site_stats;
    record->communicator = event->comm_stats->id;
    record->sequence = event->sequence & CS_SEQUENCE_MASK;
    record->thread = thread_number & CS_THREAD_MASK;
    record->is_wait = false;
    record->sent = event->sent;
    record->received = event->received;
    record->entered = event->entered;
    record->waiting = waiting;
    record->moving = moving;
    cs_queue_put();
}

static void add_figures(const cs_file_figures *figures, cs_site_stats *site_stats)
{
    site_stats->has_figures = true;
    site_stats->pieces += figures->pieces;
    site_stats->system_calls += figures->system_calls;
    cs_record *record = cs_queue.is_open ? cs_queue_blank() : NULL;
    if (record) {
        *record = (cs_record){.site_stats = &cs_figures_follow, .figures = *figures};
        cs_queue_put();
    }
}

/* At the first call, and ever more seldom after it. A site that stays busy gets its callers compared, in a
 * few calls in a row and then in some at uneven distances, so that the report can tell a wrapper. */
__attribute__((cold, noinline)) static void look_at_call(cs_site_stats *site_stats)
{
    enum { FIRST_LOOK = 64, LOOKS_IN_A_ROW = 4 };
    const int64_t calls = site_stats->calls;
    if (calls == 1) {
        if (cs_queue.is_open)
            cs_queue_take_new();
        site_stats->next_look = trace.call_depth > 1 ? 0 : FIRST_LOOK;
        return;
    }
    const uint64_t callers = cs_callers_hash(site_stats->key.site);
    site_stats->has_several_callers = callers && site_stats->callers && callers != site_stats->callers;
    site_stats->callers = callers ? callers : site_stats->callers;
    if (!site_stats->has_several_callers)
        site_stats->next_look = calls + 1 + (calls < FIRST_LOOK + LOOKS_IN_A_ROW ? 0 : calls / 2);
}

static CS_INLINE void add_to_site_stats(const cs_event *event, cs_site_stats *site_stats)
{
    int64_t waiting = ticks_between(event->entered, event->agreed);
    int64_t moving = ticks_between(event->agreed, event->finished);
    if (cs_queue.is_open)
        keep_event(event, site_stats, waiting, moving);
    if (++site_stats->calls == site_stats->next_look)
        look_at_call(site_stats);
    site_stats->sent += event->sent;
    site_stats->received += event->received;
    site_stats->waiting += waiting;
    site_stats->moving += moving;
    site_stats->sizes[event->size_class]++;
    cs_arrivals_enter(event->arrivals, event, waiting);
    if (event->size_stats)
        cs_size_stats_enter(event->size_stats, event);
}

static bool find_site_stats(cs_event *event)
{
    cs_site_stats *site_stats = trace.level == CS_TRACE_OFF ? NULL : cs_site_stats_for(event);
    if (!site_stats)
        return false;
    if (!site_stats->arrivals || site_stats->arrivals->members != event->comm_stats->members)
        site_stats->arrivals = cs_arrivals_for(site_stats, event->comm_stats);
    const int64_t bytes = cs_max(event->sent, event->received);
    if (event->fanout == CS_TO_EACH)
        event->bytes_to_each = event->sent;
    event->site_stats = site_stats;
    event->size_stats = cs_size_stats_for(&site_stats->size_stats, event);
    event->arrivals = site_stats->arrivals;
    event->size_class = bytes > 0 ? 64 - __builtin_clzll((uint64_t)bytes) : 0;
    return true;
}

static CS_INLINE void add(const cs_event *event)
{
    cs_comm_stats_enter(event->comm_stats, event);
    add_to_site_stats(event, event->site_stats);
}

__attribute__((noinline)) static void record_in_any_case(cs_event *event)
{
    lock();
    const bool is_paused = atomic_load_explicit(&trace.is_paused, memory_order_relaxed);
    if (!is_paused && (event->site_stats || find_site_stats(event))) {
        if (event->file)
            add_figures(event->file, event->site_stats);
        add(event);
    } else {
        const bool leads = event->comm_stats->member == 0;
        event->site_stats = NULL;
        trace.paused_calls += is_paused;
        cs_count_add(&trace.calls, cs_count_as(1, leads));
        cs_count_add(&trace.checked, cs_count_as(event->checked, leads));
    }
    unlock();
}

void cs_trace_record(cs_event *event)
{
    if (event->site_stats && atomic_load_explicit(&trace.is_plain, memory_order_relaxed))
        add(event);
    else
        record_in_any_case(event);
}

void cs_trace_started(cs_started *started, const cs_event *recorded)
{
    started->site_stats = recorded->site_stats;
    started->arrivals = recorded->arrivals;
    started->communicator = recorded->comm_stats->id;
    started->sequence = recorded->sequence;
}

static void keep_wait(const cs_started *started, uint64_t entered, int64_t waiting, int64_t moving)
{
    if (thread_number == 0)
        thread_number = ++trace.threads;
    cs_record *record = cs_queue_blank();
    if (!record)
        return;
    *record = (cs_record){.site_stats = started->site_stats,
                          .communicator = started->communicator,
                          .sequence = started->sequence & CS_SEQUENCE_MASK,
                          .thread = thread_number & CS_THREAD_MASK,
                          .is_wait = true,
                          .entered = entered,
                          .waiting = waiting,
                          .moving = moving};
    cs_queue_put();
}

void cs_trace_record_wait(const cs_started *started, uint64_t entered, uint64_t agreed, uint64_t finished)
{
    static _Thread_local uint64_t counted_until;
    cs_site_stats *site_stats = started->site_stats;
    if (!site_stats || atomic_load_explicit(&trace.is_paused, memory_order_relaxed))
        return;
    entered = entered > counted_until ? entered : counted_until;
    counted_until = finished;
    const int64_t waiting = ticks_between(entered, agreed);
    const int64_t moving = cs_max(ticks_between(entered, finished) - waiting, 0);
    lock();
    site_stats->waiting += waiting;
    site_stats->moving += moving;
    site_stats->in_wait += waiting + moving;
    cs_arrivals_wait(started->arrivals, waiting);
    if (cs_queue.is_open)
        keep_wait(started, entered, waiting, moving);
    unlock();
}

cs_switch *cs_trace_switch(const cs_switch *made)
{
    lock();
    cs_totals_lock();
    cs_switch *kept = cs_switches_add(made);
    cs_totals_unlock();
    cs_record *record = kept && cs_queue.is_open ? cs_queue_blank() : NULL;
    if (record) {
        *record = (cs_record){.site_stats = &cs_switch_is_made, .made = kept};
        cs_queue_put();
        cs_queue_take_new();
    }
    unlock();
    return kept;
}

static cs_trace_result add_up(void)
{
    cs_totals_lock();
    cs_trace_result result = {.calls = trace.calls, .checked = trace.checked};
    if (trace.level != CS_TRACE_OFF)
        result.unlisted_calls = trace.calls.made - trace.paused_calls;
    cs_site_stats_count(&result.calls, &result.checked);
    const cs_moment now = cs_timeline_moment();
    result.totals =
        json_pack("{si so so so*}", "ranks", 1, "sites", cs_site_stats_json(trace.rank, now.tick_nanoseconds),
                  "communicators", trace.level == CS_TRACE_OFF ? json_object() : cs_comm_stats_all_json(),
                  "arrivals", cs_arrivals_json(trace.rank, &now));
    json_object_set_new(result.totals, "adapt", cs_switches_totals(now.tick_nanoseconds));
    cs_totals_unlock();
    return result;
}

/* A thread that a signal has interrupted may hold the lock for good. */
cs_trace_result cs_trace_so_far(void)
{
    enum { TRIES = 50, MICROSECONDS_BETWEEN = 1000 };
    bool is_locked = false;
    for (int tries = 0; tries < TRIES && !(is_locked = pthread_mutex_trylock(&mutex) == 0); tries++)
        usleep(MICROSECONDS_BETWEEN);
    const cs_trace_result result = add_up();
    if (is_locked)
        pthread_mutex_unlock(&mutex);
    return result;
}

cs_trace_result cs_trace_finish(void)
{
    lock();
    cs_count calls = trace.calls, checked = trace.checked;
    cs_site_stats_count(&calls, &checked);
    const int64_t traced = trace.level == CS_TRACE_EVENTS ? calls.made - trace.paused_calls : 0;
    const int64_t events = cs_queue_finish(traced); /* which names the sites */
    cs_trace_result result = add_up();
    result.events = events;
    result.dropped_events = traced - events;
    unlock();
    return result;
}
