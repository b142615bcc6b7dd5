/* When each rank starts and completes an operation. */
#include "mixed/mixed.h"

operation *add_operation(const char *name, rank_set members, void (*start)(operation *))
{
    EXPECT(program.operation_count < MAX_OPERATIONS);
    const int number = program.operation_count++;
    const dice seed = {roll_bits(&program.shared)};
    program.operations[number] = (operation){.number = number,
                                             .name = name,
                                             .seed = seed,
                                             .data = dice_for(seed, -1),
                                             .members = members,
                                             .start = start,
                                             .request = MPI_REQUEST_NULL,
                                             .sum = MPI_SUM};
    return &program.operations[number];
}

void finish(operation *op, const MPI_Status *status)
{
    verify_buffers(op);
    if (op->verify)
        op->verify(op, status);
    op->finished = true;
    if (!op->is_persistent)
        free_buffers(op);
}

static void await_handle(int rank, const communicator *comm)
{
    if (comm && comm->idup && !has(comm->idup->completed, rank)) {
        start_everywhere(comm->idup);
        complete(rank, comm->idup);
    }
}

static void start_one(int rank, operation *op)
{
    op->started |= only(rank);
    op->completed |= op->blocking & only(rank);
    if (rank == program.me)
        op->start(op);
}

static bool is_due(const operation *op, int rank)
{
    return has(op->members & ~op->started, rank);
}

/* Makes the calls that must come before the rank's start of `op`. */
static void catch_up(int rank, const operation *op)
{
    await_handle(rank, op->comm);
    for (operation *earlier = program.operations; earlier < op; earlier++)
        if (earlier->comm == op->comm && earlier->file == op->file && is_due(earlier, rank))
            start_one(rank, earlier);
}

static void start_on(rank_set ranks, operation *op)
{
    EACH_RANK (rank, ranks & op->members & ~op->started) {
        catch_up(rank, op);
        start_one(rank, op);
    }
}

void start_everywhere(operation *op)
{
    start_on(op->members, op);
}

static void complete_idups_of(const communicator *comm)
{
    for (int i = 0; IDUP_NEEDS_ITS_PARENT_ALONE && i < program.communicator_count; i++) {
        operation *idup = program.communicators[i].idup;
        if (idup && idup->comm == comm)
            complete_everywhere(idup);
    }
}

void issue(operation *op)
{
    if (op->comm)
        complete_idups_of(op->comm);
    if (!op->blocking) {
        start_on(one_in(&program.shared, 3) ? op->members : roll_subset(op->members), op);
        return;
    }
    EACH_RANK (rank, op->members)
        catch_up(rank, op);
    start_on(~op->blocking, op);
    start_on(op->blocking, op);
}

bool enter(communicator *comm)
{
    complete_idups_of(comm);
    EACH_RANK (rank, comm->members)
        await_handle(rank, comm);
    EACH_OPERATION (op)
        if (op->comm == comm)
            start_everywhere(op);
    return has(comm->members, program.me);
}

/* All members poll it at once. Some then start other operations, which the rest may already be waiting for in
 * the same call as for this one. Starts that would first have to wait for a handle are left for later. */
static void complete_together(operation *op)
{
    const rank_set first = roll_subset(op->members);
    EACH_RANK (rank, first)
        complete(rank, op);
    EACH_OPERATION (other)
        if (!other->comm || !other->comm->idup || other->comm->idup->completed == other->comm->members)
            start_on(op->members, other);
    EACH_RANK (rank, op->members & ~first)
        complete(rank, op);
}

void complete_everywhere(operation *op)
{
    if (op->completed == op->members)
        return;
    start_everywhere(op);
    if (op->needs_polling)
        complete_together(op);
    EACH_RANK (rank, op->members & ~op->completed)
        complete(rank, op);
}

void complete_all_on(const communicator *comm)
{
    EACH_OPERATION (op)
        if (op->comm == comm) {
            complete_everywhere(op);
            if (op->owns_request)
                free_persistent(op);
        }
}

void keep_persistent(operation *op)
{
    op->is_persistent = op->owns_request = op->finished = true;
    op->started = op->completed = op->members;
}

void start_request(operation *op)
{
    announce("start #%d, %s on communicator %d", op->number, op->name, op->comm->number);
    if (one_in(&program.own, 2))
        MPI_Start(&op->request);
    else
        MPI_Startall(1, &op->request);
}

void free_persistent(operation *op)
{
    complete_everywhere(op);
    op->owns_request = false;
    if (!has(op->members, program.me))
        return;
    announce("MPI_Request_free of #%d", op->number);
    MPI_Request_free(&op->request);
    free_buffers(op);
}

/* NULL if none fits. */
static operation *roll_operation(bool (*fits)(const operation *))
{
    operation *chosen = NULL;
    int seen = 0;
    EACH_OPERATION (op)
        if (fits(op) && one_in(&program.shared, ++seen))
            chosen = op;
    return chosen;
}

static bool is_unstarted(const operation *op)
{
    return op->started != op->members;
}

static bool is_incomplete(const operation *op)
{
    return op->completed != op->members;
}

static bool can_be_freed(const operation *op)
{
    return op->owns_request;
}

static bool can_restart(const operation *op)
{
    return op->owns_request && op->comm->live;
}

void step_start(void)
{
    operation *op = roll_operation(is_unstarted);
    if (op)
        start_on(roll_subset(op->members), op);
}

void step_complete(void)
{
    operation *op = roll_operation(is_incomplete);
    if (!op)
        return;
    start_everywhere(op);
    if (op->needs_polling)
        complete_together(op);
    const rank_set ranks = roll_subset(op->members) | only(roll_member(op->members));
    EACH_RANK (rank, ranks & ~op->completed)
        complete(rank, op);
}

void step_restart(void)
{
    operation *last = roll_operation(can_restart);
    if (!last)
        return;
    complete_everywhere(last);
    operation *next = add_operation(last->name, last->members, last->start);
    const operation fresh = *next;
    *next = *last;
    next->number = fresh.number;
    next->data = fresh.data;
    next->started = next->completed = 0;
    next->needs_start = next->finished = last->owns_request = false;
    last->request = MPI_REQUEST_NULL;
    issue(next);
}

void step_free_request(void)
{
    operation *op = roll_operation(can_be_freed);
    if (op)
        free_persistent(op);
}
