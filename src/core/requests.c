#include "core/requests.h"

#include <pthread.h>
#include <stdint.h>

enum { BUCKETS = 1021 };

atomic_int cs_watched_requests;

/* A held watcher is out of the table: the library may give its handle to another thread's request at any
 * moment. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_watcher *buckets[BUCKETS];

static cs_watcher **bucket_of(MPI_Request request)
{
    return &buckets[(uintptr_t)request % BUCKETS];
}

static void put_back(cs_watcher *watcher)
{
    pthread_mutex_lock(&lock);
    watcher->next = *bucket_of(watcher->request);
    *bucket_of(watcher->request) = watcher;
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
        for (cs_watcher *watcher = *bucket_of(requests[index]); watcher; watcher = watcher->next)
            if (watcher->request == requests[index])
                watcher->is_dormant = false;
    pthread_mutex_unlock(&lock);
}

void cs_requests_stop(void)
{
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
        for (cs_watcher *watcher; (watcher = buckets[bucket]); forget(watcher))
            buckets[bucket] = watcher->next;
    }
}

static void take_watchers(cs_held_requests *hold, int count)
{
    pthread_mutex_lock(&lock);
    for (int index = count - 1; index >= 0; index--) {
        for (cs_watcher **link = bucket_of(hold->requests[index]); *link;) {
            cs_watcher *watcher = *link;
            if (watcher->request != hold->requests[index]) {
                link = &watcher->next;
                continue;
            }
            *link = watcher->next;
            watcher->index = index;
            watcher->is_hidden = false;
            watcher->next = hold->watchers;
            hold->watchers = watcher;
        }
    }
    pthread_mutex_unlock(&lock);
}

void cs_requests_hold(cs_held_requests *hold, int count, cs_settling settling)
{
    if (!hold->requests || !cs_watched_requests)
        return;
    take_watchers(hold, count);
    for (cs_watcher **link = &hold->watchers; *link && settling != CS_SETTLE_NEVER && !hold->error;) {
        cs_watcher *watcher = *link;
        MPI_Request *request = &hold->requests[watcher->index];
        const bool is_due = watcher->settle && !watcher->is_dormant;
        if (is_due && watcher->settle(watcher, request, settling == CS_SETTLE_NOW, &hold->error)) {
            hold->failed = watcher->index;
            *link = watcher->next;
            forget(watcher);
            continue;
        }
        if (is_due) {
            *request = MPI_REQUEST_NULL;
            watcher->is_hidden = true;
            hold->hidden++;
        }
        link = &watcher->next;
    }
}

void cs_requests_release(cs_held_requests *hold)
{
    for (const cs_watcher *watcher = hold->watchers; watcher; watcher = watcher->next)
        if (watcher->is_hidden)
            hold->requests[watcher->index] = watcher->request;
    for (cs_watcher *watcher; (watcher = hold->watchers);) {
        hold->watchers = watcher->next;
        if ((hold->all_done && !watcher->is_dormant) || hold->requests[watcher->index] == MPI_REQUEST_NULL)
            forget(watcher);
        else
            put_back(watcher);
    }
}
