#include "core/nonblocking/completion.h"

#include <stdlib.h>
#include <utlist.h>

#include "base/real.h"
#include "core/handles/placeholder.h"
#include "core/handles/requests.h"
#include "core/messages/waits.h"
#include "transport/shm/inbox.h"
#include "transport/wait.h"

/* A brief wait leaves the other requests to the library's MPI_Waitall. */
enum { TURNS_BEFORE_TESTING = 64 };

int cs_error_in_status(MPI_Status *statuses, int index, int error)
{
    if (statuses != MPI_STATUSES_IGNORE)
        statuses[index].MPI_ERROR = error;
    return MPI_ERR_IN_STATUS;
}

static MPI_Status *status_at(MPI_Status *statuses, int index)
{
    return statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : &statuses[index];
}

/* For a call that returns at the first error. The library's request has been disposed of. */
static int fail(cs_held_requests *hold, MPI_Status *status)
{
    if (hold->ready && hold->ready->index == hold->failed)
        cs_requests_complete(hold, status);
    return hold->error;
}

/* For MPI_Waitall and MPI_Testall, which say what has become of each request. */
static int fail_all(cs_held_requests *hold, int count, MPI_Status *statuses)
{
    fail(hold, MPI_STATUS_IGNORE);
    cs_requests_reveal(hold);
    for (int index = 0; statuses != MPI_STATUSES_IGNORE && index < count; index++) {
        const bool is_null = hold->requests[index] == MPI_REQUEST_NULL;
        if (is_null)
            cs_real.Wait(&hold->requests[index], &statuses[index]);
        statuses[index].MPI_ERROR = is_null ? MPI_SUCCESS : MPI_ERR_PENDING;
    }
    return cs_error_in_status(statuses, hold->failed, hold->error);
}

/* After the library has completed the rest of the array, with `result`. */
static int complete_all_ready(cs_held_requests *hold, MPI_Status *statuses, int result)
{
    while (hold->ready)
        cs_requests_complete(hold, status_at(statuses, hold->ready->index));
    return result;
}

static cs_wait_kind wait_kind(const cs_held_requests *hold)
{
    return hold->hidden && hold->hidden->complete ? CS_WAIT_SHM : CS_WAIT_LIBRARY;
}

/* MPI_Testall and MPI_Request_get_status may have completed a file request, and left it in place. MPICH's
 * MPI_Test and MPI_Testsome, with which a Wait polls, would complete it a second time. Its MPI_Testany does
 * not. */
#ifdef OPEN_MPI
enum { TESTS_COMPLETE_TWICE = false };
#else
enum { TESTS_COMPLETE_TWICE = true };
#endif

static bool may_complete_twice(const cs_watcher *watcher)
{
    return TESTS_COMPLETE_TWICE && watcher->is_of_file;
}

int cs_complete_wait(MPI_Request *request, MPI_Status *status)
{
    cs_inbox_prefetch();
    CS_HOLD_REQUESTS(hold, 1, request);
    if (cs_hold_is_empty(&hold))
        return cs_watched_wait(request, status);
    hold.waits_since = cs_ticks();
    for (const cs_watcher *watcher = hold.watchers; watcher; watcher = watcher->next) {
        int result, index, done;
        if (may_complete_twice(watcher) &&
            ((result = cs_real.Testany(1, request, &index, &done, status)) != MPI_SUCCESS || index == 0))
            return result;
    }
    CS_WAIT(wait_kind(&hold), NULL, cs_requests_settle(&hold, true) || hold.error);
    if (!hold.ready)
        return hold.error ? hold.error : cs_watched_wait(request, status);
    cs_requests_complete(&hold, status);
    return hold.error;
}

/* A request that MPI_Waitall has completed ahead of the rest. Its place in the array is null meanwhile. */
typedef struct completed {
    struct completed *next;
    int index;
    MPI_Request request; /* null, unless it is persistent */
    MPI_Status status;
} completed;

/* MPI_Testall would complete none, but MPICH's fails on persistent collectives. */
static void test_ahead(cs_held_requests *hold, int index, bool may_be_complete, completed **list)
{
    MPI_Request *request = &hold->requests[index];
    completed *entry = *request == MPI_REQUEST_NULL ? NULL : malloc(sizeof *entry);
    if (!entry)
        return;
    int done = 0, found;
    const int result = may_be_complete ? cs_real.Testany(1, request, &found, &done, &entry->status)
                                       : cs_real.Testsome(1, request, &done, &found, &entry->status);
    if (result != MPI_ERR_IN_STATUS)
        entry->status.MPI_ERROR = result;
    hold->error = entry->status.MPI_ERROR;
    hold->failed = index;
    if (done != 1) {
        free(entry);
        return;
    }
    entry->index = index;
    entry->request = *request;
    *request = MPI_REQUEST_NULL;
    LL_PREPEND(*list, entry);
}

static void test_next(cs_held_requests *hold, int count, int *cursor, completed **list)
{
    for (int skipped = 0;
         skipped < count && hold->requests[ *cursor = (*cursor + 1) % count] == MPI_REQUEST_NULL;)
        skipped++;
    test_ahead(hold, *cursor, false, list);
}

static bool settle_or_test(cs_held_requests *hold, int count, unsigned *turns, int *cursor, completed **list)
{
    if (cs_requests_settle(hold, true) || hold->error)
        return true;
    if (++*turns > TURNS_BEFORE_TESTING)
        test_next(hold, count, cursor, list);
    return hold->error != 0;
}

int cs_complete_waitall(int count, MPI_Request *requests, MPI_Status *statuses)
{
    cs_inbox_prefetch();
    CS_HOLD_REQUESTS(hold, count, requests);
    if (cs_hold_is_empty(&hold))
        return cs_watched_waitall(count, requests, statuses);
    hold.waits_since = cs_ticks();
    completed *list = NULL;
    int cursor = 0;
    unsigned turns = 0;
    for (const cs_watcher *watcher = hold.watchers; watcher && !hold.error; watcher = watcher->next)
        if (may_complete_twice(watcher))
            test_ahead(&hold, watcher->index, true, &list);
    CS_WAIT(wait_kind(&hold), NULL, settle_or_test(&hold, count, &turns, &cursor, &list));
    const int result =
        hold.error ? fail_all(&hold, count, statuses)
                   : complete_all_ready(&hold, statuses, cs_watched_waitall(count, requests, statuses));
    for (completed *entry; (entry = list); free(entry)) {
        list = entry->next;
        requests[entry->index] = entry->request;
        if (statuses != MPI_STATUSES_IGNORE)
            statuses[entry->index] = entry->status;
    }
    return result;
}

int cs_complete_test(MPI_Request *request, int *flag, MPI_Status *status)
{
    CS_HOLD_REQUESTS(hold, 1, request);
    if (cs_requests_settle(&hold, false) && !hold.ready)
        return cs_real.Test(request, flag, status);
    *flag = hold.error || hold.ready;
    if (hold.ready)
        cs_requests_complete(&hold, status);
    return hold.error;
}

int cs_complete_testall(int count, MPI_Request *requests, int *flag, MPI_Status *statuses)
{
    CS_HOLD_REQUESTS(hold, count, requests);
    if (cs_requests_settle(&hold, false)) {
        const int result = cs_real.Testall(count, requests, flag, statuses);
        return *flag || result == MPI_ERR_IN_STATUS ? complete_all_ready(&hold, statuses, result) : result;
    }
    *flag = false;
    if (hold.error)
        return fail_all(&hold, count, statuses);
    if (hold.hidden_count == count)
        return MPI_SUCCESS;
    /* Beside a request that is not complete, the library tests the others and leaves them as they are. */
    MPI_Request placeholder = cs_placeholder_incomplete();
    requests[hold.hidden->index] = placeholder;
    const int result = cs_real.Testall(count, requests, flag, statuses);
    cs_placeholder_free(&placeholder);
    for (const cs_watcher *watcher = hold.hidden; result == MPI_ERR_IN_STATUS && watcher;
         watcher = watcher->next)
        cs_error_in_status(statuses, watcher->index, MPI_ERR_PENDING);
    return result == MPI_ERR_IN_STATUS ? complete_all_ready(&hold, statuses, result) : result;
}

/* The library sees a request that has not settled as null, so "all are null" may mean "none is done". */
static int test_any(int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status,
                    uint64_t waits_since)
{
    CS_HOLD_REQUESTS(hold, count, requests);
    hold.waits_since = waits_since;
    const bool all_settled = cs_requests_settle(&hold, false);
    *flag = true;
    if (hold.error) {
        *index = hold.failed;
        return fail(&hold, status);
    }
    if (hold.ready) {
        *index = cs_requests_complete(&hold, status);
        return MPI_SUCCESS;
    }
    if (all_settled && waits_since)
        return cs_watched_waitany(count, requests, index, status);
    const int result =
        (waits_since ? cs_test_for_waitany : cs_real.Testany)(count, requests, index, flag, status);
    if (result == MPI_SUCCESS && hold.hidden && *index == MPI_UNDEFINED)
        *flag = false;
    return result;
}

int cs_complete_testany(int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status)
{
    return test_any(count, requests, index, flag, status, 0);
}

int cs_complete_waitany(int count, MPI_Request *requests, int *index, MPI_Status *status)
{
    const uint64_t since = cs_ticks();
    int result, done;
    CS_WAIT(CS_WAIT_LIBRARY, NULL,
            (result = test_any(count, requests, index, &done, status, since)) != MPI_SUCCESS || done);
    return result;
}

static int test_some(int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses,
                     uint64_t waits_since)
{
    CS_HOLD_REQUESTS(hold, count, requests);
    hold.waits_since = waits_since;
    if (cs_requests_settle(&hold, false) && waits_since && !hold.ready)
        return cs_watched_waitsome(count, requests, done, indices, statuses);
    if (hold.error) {
        indices[0] = hold.failed;
        *done = 1;
        return cs_error_in_status(statuses, 0, fail(&hold, MPI_STATUS_IGNORE));
    }
    const int result = cs_real.Testsome(count, requests, done, indices, statuses);
    if (result == MPI_SUCCESS && (hold.hidden || hold.ready) && *done == MPI_UNDEFINED)
        *done = 0;
    for (; hold.ready && (result == MPI_SUCCESS || result == MPI_ERR_IN_STATUS); ++*done)
        indices[*done] = cs_requests_complete(&hold, status_at(statuses, *done));
    return result;
}

int cs_complete_testsome(int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses)
{
    return test_some(count, requests, done, indices, statuses, 0);
}

int cs_complete_waitsome(int count, MPI_Request *requests, int *done, int *indices, MPI_Status *statuses)
{
    const uint64_t since = cs_ticks();
    int result;
    CS_WAIT(CS_WAIT_LIBRARY, NULL,
            (result = test_some(count, requests, done, indices, statuses, since)) != MPI_SUCCESS ||
                *done != 0);
    return result;
}
