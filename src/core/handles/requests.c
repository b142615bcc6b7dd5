#include "core/handles/requests.h"

#include <pthread.h>
#include <utlist.h>

#include "agree/nonblocking.h"
#include "base/memory.h"

/* In one turn, the first few watchers that do not settle may test in the library, and as many of the rest,
 * who take turns. */
enum { TESTS = 4 };

/* A wait for all requests looks past the first unsettled one only once in TURNS_PER_WALK. */
enum { NOTIFICATIONS_PER_POLL = 256, TURNS_PER_WALK = 32 };

atomic_int cs_watched_requests;

/* A held watcher is out of the map: the library may give its handle to another thread's request at any
 * moment. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_map watched;

static atomic_int unread_notifications;

static uint64_t key_of(MPI_Request request)
{
    return (uintptr_t)request;
}

static void put_back(cs_watcher *watcher)
{
    pthread_mutex_lock(&lock);
    cs_watcher *first = cs_map_find(&watched, key_of(watcher->request));
    watcher->next = NULL;
    if (first)
        LL_PREPEND(first->next, watcher);
    else
        while (!cs_map_add(&watched, &watcher->entry, key_of(watcher->request)))
            cs_await_memory();
    pthread_mutex_unlock(&lock);
}

static void forget(cs_watcher *watcher)
{
    cs_watched_requests--;
    watcher->forget(watcher);
}

void cs_requests_watch(cs_watcher *watcher)
{
    cs_watched_requests++;
    put_back(watcher);
}

void cs_requests_wake(int count, const MPI_Request *requests)
{
    pthread_mutex_lock(&lock);
    for (int index = 0; requests && index < count; index++)
        for (cs_watcher *watcher = cs_map_find(&watched, key_of(requests[index])); watcher;
             watcher = watcher->next)
            watcher->is_dormant = false;
    pthread_mutex_unlock(&lock);
}

static void read_notifications(void)
{
    atomic_store_explicit(&unread_notifications, 0, memory_order_relaxed);
    cs_control_poll();
    cs_notifications_read();
    cs_iagreements_sweep();
}

void cs_requests_tidy(void)
{
    if (++unread_notifications > NOTIFICATIONS_PER_POLL + cs_watched_requests)
        read_notifications();
}

void cs_requests_stop(void)
{
    for (cs_watcher *next; (next = cs_map_take(&watched));)
        for (cs_watcher *watcher; (watcher = next); forget(watcher))
            next = watcher->next;
}

static void take_watchers(cs_held_requests *hold, int index)
{
    cs_watcher *next = cs_map_find(&watched, key_of(hold->requests[index]));
    if (next)
        cs_map_remove(&watched, &next->entry);
    for (cs_watcher *watcher; (watcher = next);) {
        next = watcher->next;
        watcher->index = index;
        if (!watcher->settle || watcher->is_dormant) {
            LL_PREPEND(hold->watchers, watcher);
            continue;
        }
        LL_PREPEND(hold->hidden, watcher);
        hold->hidden_count++;
        hold->requests[index] = MPI_REQUEST_NULL;
    }
}

void cs_requests_hold(cs_held_requests *hold, int count)
{
    if (!hold->requests || !cs_watched_requests)
        return;
    pthread_mutex_lock(&lock);
    for (int index = count - 1; index >= 0; index--)
        take_watchers(hold, index);
    pthread_mutex_unlock(&lock);
}

static bool try_to_settle(cs_held_requests *hold, cs_watcher *watcher, cs_attempt attempt)
{
    MPI_Request request = watcher->request;
    if (!watcher->settle(watcher, &request, attempt, &hold->error))
        return false;
    hold->requests[watcher->index] = request;
    hold->failed = watcher->index;
    return true;
}

bool cs_requests_settle(cs_held_requests *hold, bool is_blocked)
{
    static _Thread_local unsigned turns;
    const unsigned turn = turns++, stride = (unsigned)hold->hidden_count / TESTS + 1;
    unsigned unsettled = 0;
    bool has_read = false;
    for (cs_watcher **link = &hold->hidden, *watcher; (watcher = *link) && !hold->error;) {
        const bool is_its_turn =
            is_blocked ? !unsettled : unsettled < TESTS || (unsettled + turn) % stride == 0;
        if (try_to_settle(hold, watcher, (cs_attempt){is_its_turn, is_blocked && !unsettled})) {
            *link = watcher->next;
            hold->hidden_count--;
            forget(watcher);
        } else if (!has_read) {
            read_notifications();
            has_read = true;
        } else if (is_blocked && turn % TURNS_PER_WALK) {
            break;
        } else {
            unsettled++;
            link = &watcher->next;
        }
    }
    return !hold->hidden && !hold->error;
}

void cs_requests_reveal(cs_held_requests *hold)
{
    for (cs_watcher *watcher; (watcher = hold->hidden);) {
        hold->hidden = watcher->next;
        hold->requests[watcher->index] = watcher->request;
        LL_PREPEND(hold->watchers, watcher);
    }
}

void cs_requests_release(cs_held_requests *hold)
{
    cs_requests_reveal(hold);
    for (cs_watcher *watcher; (watcher = hold->watchers);) {
        hold->watchers = watcher->next;
        if ((hold->all_done && !watcher->is_dormant) || hold->requests[watcher->index] == MPI_REQUEST_NULL)
            forget(watcher);
        else
            put_back(watcher);
    }
}
