/* Every form of Wait and Test, on arrays that mix all kinds of request with null and inactive ones. */
#include <stdio.h>

#include "mixed/mixed.h"

enum { MAX_REQUESTS = 24 };

/* A needed request is sure to complete. The others may: their peers need not have started. */
typedef struct {
    int count;
    operation *operations[MAX_REQUESTS]; /* NULL for a null request */
    bool needed[MAX_REQUESTS];
    MPI_Request requests[MAX_REQUESTS];
    MPI_Status storage[MAX_REQUESTS];
    bool ignores_statuses;
} request_array;

static bool is_active(const request_array *array, int i)
{
    return array->operations[i] && !array->operations[i]->finished;
}

static int count_active(const request_array *array)
{
    int count = 0;
    for (int i = 0; i < array->count; i++)
        count += is_active(array, i);
    return count;
}

/* The request to take next in a call on one, or -1. One that peers need polled goes first. */
static int next_needed(const request_array *array)
{
    int next = -1;
    for (int i = 0; i < array->count; i++)
        if (array->needed[i] && is_active(array, i) && (next < 0 || array->operations[i]->needs_polling))
            next = i;
    return next;
}

static MPI_Status *statuses(request_array *array)
{
    return array->ignores_statuses ? MPI_STATUSES_IGNORE : array->storage;
}

static MPI_Status *status(request_array *array)
{
    return array->ignores_statuses ? MPI_STATUS_IGNORE : array->storage;
}

static void take(request_array *array, int i, int status_index)
{
    EXPECT(i >= 0 && i < array->count && is_active(array, i));
    operation *op = array->operations[i];
    if (!op->is_persistent)
        op->request = MPI_REQUEST_NULL;
    finish(op, array->ignores_statuses ? NULL : &array->storage[status_index]);
}

static void take_all(request_array *array)
{
    for (int i = 0; i < array->count; i++)
        if (is_active(array, i))
            take(array, i, i);
}

static void take_some(request_array *array, int count, const int *indices)
{
    EXPECT((count == MPI_UNDEFINED) == (count_active(array) == 0));
    for (int i = 0; count != MPI_UNDEFINED && i < count; i++)
        take(array, indices[i], i);
}

static void wait_one(request_array *array, int i)
{
    SUCCEEDS(MPI_Wait(&array->requests[i], status(array)));
    take(array, i, 0);
}

static void test_one(request_array *array, int i)
{
    int flag;
    SUCCEEDS(MPI_Test(&array->requests[i], &flag, status(array)));
    if (flag)
        take(array, i, 0);
}

/* The results must be there before the request is freed. */
static void get_status(request_array *array, int i)
{
    const operation *op = array->operations[i];
    int flag;
    SUCCEEDS(MPI_Request_get_status(array->requests[i], &flag, status(array)));
    if (!flag && op->file && GET_STATUS_SKIPS_FILES)
        test_one(array, i);
    if (!flag)
        return;
    verify_buffers(op);
    if (op->verify && !array->ignores_statuses)
        op->verify(op, array->storage);
    array->ignores_statuses |= op->is_persistent && GET_STATUS_ENDS_PERSISTENT;
    wait_one(array, i);
}

static void wait_all(request_array *array)
{
    SUCCEEDS(MPI_Waitall(array->count, array->requests, statuses(array)));
    take_all(array);
}

static void test_all(request_array *array)
{
    int flag;
    SUCCEEDS(MPI_Testall(array->count, array->requests, &flag, statuses(array)));
    if (flag)
        take_all(array);
}

static void wait_any(request_array *array)
{
    int index;
    SUCCEEDS(MPI_Waitany(array->count, array->requests, &index, status(array)));
    take(array, index, 0);
}

static void test_any(request_array *array)
{
    int index, flag;
    SUCCEEDS(MPI_Testany(array->count, array->requests, &index, &flag, status(array)));
    if (count_active(array) == 0)
        EXPECT(flag && index == MPI_UNDEFINED);
    else if (flag)
        take(array, index, 0);
}

static void wait_some(request_array *array)
{
    int count, indices[MAX_REQUESTS];
    SUCCEEDS(MPI_Waitsome(array->count, array->requests, &count, indices, statuses(array)));
    EXPECT(count > 0);
    take_some(array, count, indices);
}

static void test_some(request_array *array)
{
    int count, indices[MAX_REQUESTS];
    SUCCEEDS(MPI_Testsome(array->count, array->requests, &count, indices, statuses(array)));
    take_some(array, count, indices);
}

typedef struct {
    const char *name;
    void (*on_one)(request_array *, int);
    void (*on_array)(request_array *);
    bool completes_all;
} completion;

enum { LOCAL_FORMS = 5 }; /* the first ones, which never block */

static const completion completions[] = {
    {"MPI_Test", test_one, NULL, false},      {"MPI_Request_get_status", get_status, NULL, false},
    {"MPI_Testall", NULL, test_all, true},    {"MPI_Testany", NULL, test_any, false},
    {"MPI_Testsome", NULL, test_some, false}, {"MPI_Wait", wait_one, NULL, false},
    {"MPI_Waitall", NULL, wait_all, true},    {"MPI_Waitany", NULL, wait_any, false},
    {"MPI_Waitsome", NULL, wait_some, false},
};

/* At a random place. */
static void insert(request_array *array, operation *op, bool needed)
{
    const int last = array->count++, place = roll(&program.shared, 0, last);
    array->operations[last] = array->operations[place];
    array->needed[last] = array->needed[place];
    array->operations[place] = op;
    array->needed[place] = needed;
}

static bool library_can_complete(const operation *op, const completion *how)
{
    if (op->file && !op->needs_polling && how->on_array == test_all)
        return !TESTALL_FAILS_ON_FILES;
    if (!op->is_persistent_collective || how->on_one == wait_one || how->on_one == test_one)
        return true;
    return !PERSISTENT_NEEDS_WAIT_OR_TEST && !op->needs_start &&
           !(how->on_array == test_all && TESTALL_FAILS_ON_PERSISTENT);
}

static bool can_add(const request_array *array, const operation *op, const completion *how)
{
    for (int i = 0; i < array->count; i++)
        if (array->operations[i] == op)
            return false;
    return array->count < MAX_REQUESTS && library_can_complete(op, how);
}

/* Adds some of the rank's requests. If the call is `repeated` until they are done, those that are sure to
 * complete are needed. */
static void add_others(request_array *array, int rank, const completion *how, bool repeated)
{
    const bool allows_unneeded = !repeated || (how->on_array && !how->completes_all);
    const int odds = roll(&program.shared, 1, 4);
    if (one_in(&program.shared, 3))
        insert(array, NULL, false);
    EACH_OPERATION (op) {
        const bool is_pending = has(op->started & ~op->completed, rank);
        const bool is_inactive = op->owns_request && has(op->completed, rank);
        if (!(is_pending || is_inactive) || !can_add(array, op, how) || !one_in(&program.shared, odds))
            continue;
        const bool needed = repeated && op->started == op->members && !op->needs_polling;
        if (needed || allows_unneeded || is_inactive)
            insert(array, op, needed);
        if (needed)
            op->completed |= only(rank);
    }
}

static void announce_array(request_array *array, const completion *how)
{
    char list[MAX_REQUESTS * 32] = "";
    int used = 0;
    for (int i = 0; i < array->count; i++) {
        const operation *op = array->operations[i];
        array->requests[i] = op ? op->request : MPI_REQUEST_NULL;
        if (is_active(array, i))
            used += sprintf(list + used, " %.20s #%d%s,", op->name, op->number, array->needed[i] ? "" : "?");
        else
            used += sprintf(list + used, array->requests[i] == MPI_REQUEST_NULL ? " null," : " inactive,");
    }
    array->ignores_statuses = one_in(&program.own, 4);
    announce("%s of%s %s statuses", how->name, list, array->ignores_statuses ? "without" : "with");
}

static void call(request_array *array, const completion *how, int i)
{
    for (int j = 0; j < array->count; j++)
        array->storage[j] = stale_status();
    if (how->on_one)
        how->on_one(array, i);
    else
        how->on_array(array);
    for (int j = 0; j < array->count; j++)
        EXPECT(array->requests[j] ==
               (array->operations[j] ? array->operations[j]->request : MPI_REQUEST_NULL));
}

void complete(int rank, operation *target)
{
    request_array array = {0};
    const completion *how;
    do
        how = &completions[roll(&program.shared, 0, LENGTH(completions) - 1)];
    while (!can_add(&array, target, how));
    insert(&array, target, true);
    target->completed |= only(rank);
    add_others(&array, rank, how, true);
    if (rank != program.me)
        return;
    announce_array(&array, how);
    for (int i; (i = next_needed(&array)) >= 0;)
        call(&array, how, i);
}

void step_test(void)
{
    const rank_set ranks = roll_subset(program.communicators[0].members);
    EACH_RANK (rank, ranks) {
        const completion *how = &completions[roll(&program.shared, 0, LOCAL_FORMS - 1)];
        request_array array = {0};
        add_others(&array, rank, how, false);
        if (rank != program.me)
            continue;
        announce_array(&array, how);
        if (how->on_array)
            call(&array, how, 0);
        for (int i = 0; how->on_one && i < array.count; i++)
            if (is_active(&array, i))
                call(&array, how, i);
    }
}
