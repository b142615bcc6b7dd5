/* The calls that start and complete requests. While collshim watches none, they cost a load and a jump. */
#include "core/requests.h"
#include "intercept/export.h"
#include "transport/pause.h"

#define PASS_UNWATCHED(call)                                               \
    if (!atomic_load_explicit(&cs_watched_requests, memory_order_relaxed)) \
    return cs_real.call

CS_ENTRY(Start)(MPI_Request *request)
{
    PASS_UNWATCHED(Start(request));
    cs_requests_wake(1, request);
    return cs_real.Start(request);
}

CS_ENTRY(Startall)(int count, MPI_Request requests[])
{
    PASS_UNWATCHED(Startall(count, requests));
    cs_requests_wake(count, requests);
    return cs_real.Startall(count, requests);
}

CS_ENTRY(Wait)(MPI_Request *request, MPI_Status *status)
{
    PASS_UNWATCHED(Wait(request, status));
    CS_HOLD_REQUESTS(hold, 1, request, CS_SETTLE_NOW);
    return hold.error ? hold.error : cs_real.Wait(request, status);
}

CS_ENTRY(Waitall)(int count, MPI_Request requests[], MPI_Status *statuses)
{
    PASS_UNWATCHED(Waitall(count, requests, statuses));
    CS_HOLD_REQUESTS(hold, count, requests, CS_SETTLE_NOW);
    return hold.error ? hold.error : cs_real.Waitall(count, requests, statuses);
}

CS_ENTRY(Test)(MPI_Request *request, int *flag, MPI_Status *status)
{
    PASS_UNWATCHED(Test(request, flag, status));
    CS_HOLD_REQUESTS(hold, 1, request, CS_SETTLE_IF_READY);
    if (!hold.error && !hold.hidden)
        return cs_real.Test(request, flag, status);
    *flag = hold.error != 0;
    return hold.error;
}

CS_ENTRY(Testall)(int count, MPI_Request requests[], int *flag, MPI_Status statuses[])
{
    PASS_UNWATCHED(Testall(count, requests, flag, statuses));
    CS_HOLD_REQUESTS(hold, count, requests, CS_SETTLE_IF_READY);
    if (!hold.error && !hold.hidden)
        return cs_real.Testall(count, requests, flag, statuses);
    *flag = false;
    return hold.error;
}

CS_ENTRY(Request_get_status)(MPI_Request request, int *flag, MPI_Status *status)
{
    PASS_UNWATCHED(Request_get_status(request, flag, status));
    CS_HOLD_REQUESTS(hold, 1, &request, CS_SETTLE_IF_READY);
    *flag = hold.error != 0;
    if (hold.error || hold.hidden)
        return hold.error;
    const int result = cs_real.Request_get_status(request, flag, status);
    hold.all_done = *flag;
    return result;
}

CS_ENTRY(Request_free)(MPI_Request *request)
{
    PASS_UNWATCHED(Request_free(request));
    CS_HOLD_REQUESTS(hold, 1, request, CS_SETTLE_NEVER);
    return cs_real.Request_free(request);
}

/* The library sees a request that has not settled as null, so "all are null" may mean "none is done". */
static int test_any(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status,
                    bool may_wait)
{
    CS_HOLD_REQUESTS(hold, count, requests, CS_SETTLE_IF_READY);
    if (hold.error) {
        *index = hold.failed;
        *flag = true;
        return hold.error;
    }
    if (may_wait && !hold.hidden) {
        *flag = true;
        return cs_real.Waitany(count, requests, index, status);
    }
    const int result = cs_real.Testany(count, requests, index, flag, status);
    if (result == MPI_SUCCESS && hold.hidden && *index == MPI_UNDEFINED)
        *flag = false;
    return result;
}

static int test_some(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[],
                     bool may_wait)
{
    CS_HOLD_REQUESTS(hold, count, requests, CS_SETTLE_IF_READY);
    if (hold.error) {
        indices[0] = hold.failed;
        *done = 1;
        return hold.error;
    }
    const int result = (may_wait && !hold.hidden ? cs_real.Waitsome : cs_real.Testsome)(count, requests, done,
                                                                                        indices, statuses);
    if (result == MPI_SUCCESS && hold.hidden && *done == MPI_UNDEFINED)
        *done = 0;
    return result;
}

CS_ENTRY(Testany)(int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status)
{
    PASS_UNWATCHED(Testany(count, requests, index, flag, status));
    return test_any(count, requests, index, flag, status, false);
}

CS_ENTRY(Waitany)(int count, MPI_Request requests[], int *index, MPI_Status *status)
{
    PASS_UNWATCHED(Waitany(count, requests, index, status));
    int result, done;
    for (unsigned pauses = 0;
         (result = test_any(count, requests, index, &done, status, true)) == MPI_SUCCESS && !done;)
        cs_pause_between_tests(&pauses);
    return result;
}

CS_ENTRY(Testsome)(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    PASS_UNWATCHED(Testsome(count, requests, done, indices, statuses));
    return test_some(count, requests, done, indices, statuses, false);
}

CS_ENTRY(Waitsome)(int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[])
{
    PASS_UNWATCHED(Waitsome(count, requests, done, indices, statuses));
    int result;
    for (unsigned pauses = 0;
         (result = test_some(count, requests, done, indices, statuses, true)) == MPI_SUCCESS && *done == 0;)
        cs_pause_between_tests(&pauses);
    return result;
}

#ifdef HAVE_PMPI_REQUEST_GET_STATUS_ALL
/* The program's array is const here, so its requests are held one at a time. *index is MPI_UNDEFINED unless
 * the request was active and is done. */
static int peek(MPI_Request request, int *index, int *flag, MPI_Status *status)
{
    CS_HOLD_REQUESTS(hold, 1, &request, CS_SETTLE_IF_READY);
    *flag = hold.error != 0;
    *index = hold.error ? 0 : MPI_UNDEFINED;
    if (hold.error || hold.hidden)
        return hold.error;
    const int result = cs_real.Request_get_status_any(1, &request, index, flag, status);
    hold.all_done = *flag;
    return result;
}

CS_ENTRY(Request_get_status_all)(int count, const MPI_Request requests[], int *flag, MPI_Status *statuses)
{
    PASS_UNWATCHED(Request_get_status_all(count, requests, flag, statuses));
    for (int next = 0, index; next < count; next++) {
        const int result = peek(requests[next], &index, flag, MPI_STATUS_IGNORE);
        if (result != MPI_SUCCESS || !*flag)
            return result;
    }
    return cs_real.Request_get_status_all(count, requests, flag, statuses);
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
    return result;
}
#endif
