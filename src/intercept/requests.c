/* The calls that start and complete requests. */
#include "core/handles/requests.h"
#include "core/messages/message.h"
#include "core/messages/polling.h"
#include "core/messages/waits.h"
#include "core/nonblocking/completion.h"
#include "intercept/export.h"

#define PASS_UNWATCHED(call)                                               \
    if (!atomic_load_explicit(&cs_watched_requests, memory_order_relaxed)) \
    return cs_real.call

/* Where collshim has a stake in no request, only the watchdog stands between the call and the library. */
#define COMPLETE(form, ...)                                                                \
    (atomic_load_explicit(&cs_watched_requests, memory_order_relaxed) ? cs_complete_##form \
                                                                      : cs_watched_##form)(__VA_ARGS__)

/* Programs make these between every two steps of their work, so most take the shortest way. */
#define TEST(name, form, has_found, ...)                                  \
    if (atomic_load_explicit(&cs_watched_requests, memory_order_relaxed)) \
        return cs_messages_completed(cs_complete_##form(__VA_ARGS__));    \
    if (!cs_poll_is_plain())                                              \
        return cs_watched_##form(__VA_ARGS__);                            \
    const int result = cs_real.name(__VA_ARGS__);                         \
    const bool has_ended = result != MPI_SUCCESS || (has_found);          \
    cs_poll_count(has_ended);                                             \
    return has_ended ? cs_messages_completed(result) : result

CS_ENTRY(Start)(MPI_Request *request)
{
    cs_messages_restart(1, request);
    PASS_UNWATCHED(Start(request));
    return request && cs_requests_wake(*request) ? MPI_SUCCESS : cs_real.Start(request);
}

/* The library starts each run of its own requests. */
CS_ENTRY(Startall)(int count, MPI_Request requests[])
{
    cs_messages_restart(count, requests);
    PASS_UNWATCHED(Startall(count, requests));
    int result = MPI_SUCCESS, first = 0;
    for (int index = 0; requests && index < count && result == MPI_SUCCESS; index++) {
        if (!cs_requests_wake(requests[index]))
            continue;
        if (index > first)
            result = cs_real.Startall(index - first, requests + first);
        first = index + 1;
    }
    return result == MPI_SUCCESS && first != count ? cs_real.Startall(count - first, requests + first)
                                                   : result;
}

CS_ENTRY(Wait)(MPI_Request *request, MPI_Status *status)
{
    cs_messages_await(1, request);
    return COMPLETE(wait, request, status);
}

CS_ENTRY(Waitall)(int count, MPI_Request requests[], MPI_Status *statuses)
{
    cs_messages_await(count, requests);
    return COMPLETE(waitall, count, requests, statuses);
}

CS_ENTRY(Waitany)(int count, MPI_Request requests[], int *index, MPI_Status *status)
{
    return cs_messages_completed(COMPLETE(waitany, count, requests, index, status));
}

CS_ENTRY(Waitsome)(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    return cs_messages_completed(COMPLETE(waitsome, count, requests, done, indices, statuses));
}

CS_ENTRY(Test)(MPI_Request *request, int *flag, MPI_Status *status)
{
    TEST(Test, test, *flag, request, flag, status);
}

CS_ENTRY(Testall)(int count, MPI_Request requests[], int *flag, MPI_Status statuses[])
{
    TEST(Testall, testall, *flag, count, requests, flag, statuses);
}

CS_ENTRY(Testany)(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status)
{
    TEST(Testany, testany, *flag, count, requests, index, flag, status);
}

CS_ENTRY(Testsome)(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    TEST(Testsome, testsome, *done != 0, count, requests, done, indices, statuses);
}

CS_ENTRY(Request_get_status)(MPI_Request request, int *flag, MPI_Status *status)
{
    PASS_UNWATCHED(Request_get_status(request, flag, status));
    CS_HOLD_REQUESTS(hold, 1, &request);
    const bool has_settled = cs_requests_settle(&hold, false);
    *flag = hold.error != 0;
    if (!has_settled)
        return hold.error;
    const int result = cs_real.Request_get_status(request, flag, status);
    hold.all_done = *flag;
    if (hold.ready)
        hold.ready->complete(hold.ready, status);
    return result;
}

CS_ENTRY(Request_free)(MPI_Request *request)
{
    cs_message_forget(request);
    PASS_UNWATCHED(Request_free(request));
    CS_HOLD_REQUESTS(hold, 1, request);
    hold.is_freeing = true;
    cs_requests_reveal(&hold);
    for (const cs_watcher *watcher = hold.watchers; watcher; watcher = watcher->next) {
        if (watcher->complete) {
            *request = MPI_REQUEST_NULL;
            return MPI_SUCCESS;
        }
    }
    return cs_real.Request_free(request);
}

#ifdef HAVE_PMPI_REQUEST_GET_STATUS_ALL
/* The program's array is const here, so its requests are held one at a time. *index is MPI_UNDEFINED unless
 * the request was active and is done. */
static int peek(MPI_Request request, int *index, int *flag, MPI_Status *status)
{
    CS_HOLD_REQUESTS(hold, 1, &request);
    const bool has_settled = cs_requests_settle(&hold, false);
    *flag = hold.error != 0;
    *index = hold.error ? 0 : MPI_UNDEFINED;
    if (!has_settled)
        return hold.error;
    const int result = cs_real.Request_get_status_any(1, &request, index, flag, status);
    hold.all_done = *flag;
    if (hold.ready) {
        hold.ready->complete(hold.ready, status);
        *index = 0;
    }
    return result;
}

static int fail_on(int failed, int error, int count, MPI_Status *statuses)
{
    for (int index = 0; index < count; index++)
        cs_error_in_status(statuses, index, index == failed ? error : MPI_ERR_PENDING);
    return MPI_ERR_IN_STATUS;
}

CS_ENTRY(Request_get_status_all)(int count, const MPI_Request requests[], int *flag, MPI_Status *statuses)
{
    PASS_UNWATCHED(Request_get_status_all(count, requests, flag, statuses));
    for (int next = 0, index; next < count; next++) {
        const int result = peek(requests[next], &index, flag, MPI_STATUS_IGNORE);
        if (result != MPI_SUCCESS)
            return fail_on(next, result, count, statuses);
        if (!*flag)
            return MPI_SUCCESS;
    }
    for (int next = 0, index; statuses != MPI_STATUSES_IGNORE && next < count; next++)
        peek(requests[next], &index, flag, &statuses[next]);
    *flag = true;
    return MPI_SUCCESS;
}

CS_ENTRY(Request_get_status_any)
(int count, const MPI_Request requests[], int *index, int *flag, MPI_Status *status)
{
    PASS_UNWATCHED(Request_get_status_any(count, requests, index, flag, status));
    bool is_any_active = false;
    for (int next = 0; next < count; next++) {
        const int result = peek(requests[next], index, flag, status);
        if (result != MPI_SUCCESS || (*flag && *index != MPI_UNDEFINED)) {
            *index = next;
            return result;
        }
        is_any_active |= !*flag;
    }
    *flag = false;
    *index = MPI_UNDEFINED;
    return is_any_active ? MPI_SUCCESS : cs_real.Request_get_status_any(count, requests, index, flag, status);
}

CS_ENTRY(Request_get_status_some)
(int count, const MPI_Request requests[], int *done, int indices[], MPI_Status *statuses)
{
    PASS_UNWATCHED(Request_get_status_some(count, requests, done, indices, statuses));
    int result = MPI_SUCCESS;
    bool is_any_active = false;
    *done = 0;
    for (int next = 0, index, flag; next < count && result == MPI_SUCCESS; next++) {
        result = peek(requests[next], &index, &flag,
                      statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : &statuses[*done]);
        if (result != MPI_SUCCESS || (flag && index != MPI_UNDEFINED))
            indices[(*done)++] = next;
        is_any_active |= !flag;
    }
    if (!*done && !is_any_active)
        *done = MPI_UNDEFINED;
    if (result == MPI_SUCCESS)
        return MPI_SUCCESS;
    for (int index = 0; index < *done; index++)
        cs_error_in_status(statuses, index, index == *done - 1 ? result : MPI_SUCCESS);
    return MPI_ERR_IN_STATUS;
}
#endif
