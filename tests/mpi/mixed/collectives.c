/* Every collective but those on neighbourhoods: blocking, nonblocking and persistent. */
#include "mixed/mixed.h"
#include "support/persistent.h"

typedef enum {
    BARRIER,
    BCAST,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK,
    SCAN,
    EXSCAN,
} collective;

enum {
    FROM_ROOT = 1 << 0,
    TO_ROOT = 1 << 1,
    SCATTERS = 1 << 2, /* each receiver gets a block of its own */
    REDUCES = 1 << 3,
    BY_SENDER = 1 << 4, /* what a count depends on */
    BY_RECEIVER = 1 << 5,
    MAY_BE_IN_PLACE = 1 << 6,
};

static const struct {
    const char *name;
    int traits;
} collectives[] = {
    [BARRIER] = {"barrier", 0},
    [BCAST] = {"bcast", FROM_ROOT},
    [GATHER] = {"gather", TO_ROOT},
    [GATHERV] = {"gatherv", TO_ROOT | BY_SENDER},
    [SCATTER] = {"scatter", FROM_ROOT | SCATTERS},
    [SCATTERV] = {"scatterv", FROM_ROOT | SCATTERS | BY_RECEIVER},
    [ALLGATHER] = {"allgather", MAY_BE_IN_PLACE},
    [ALLGATHERV] = {"allgatherv", BY_SENDER | MAY_BE_IN_PLACE},
    [ALLTOALL] = {"alltoall", SCATTERS | MAY_BE_IN_PLACE},
    [ALLTOALLV] = {"alltoallv", SCATTERS | BY_SENDER | BY_RECEIVER},
    [ALLTOALLW] = {"alltoallw", SCATTERS | BY_SENDER | BY_RECEIVER},
    [REDUCE] = {"reduce", TO_ROOT | REDUCES},
    [ALLREDUCE] = {"allreduce", REDUCES | MAY_BE_IN_PLACE},
    [REDUCE_SCATTER] = {"reduce_scatter", REDUCES | SCATTERS | BY_RECEIVER},
    [REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block", REDUCES | SCATTERS},
    [SCAN] = {"scan", REDUCES | MAY_BE_IN_PLACE},
    [EXSCAN] = {"exscan", REDUCES},
};

static bool does(const operation *op, int traits)
{
    return collectives[op->collective.kind].traits & traits;
}

static bool flows(const operation *op, int from, int to)
{
    const int kind = op->collective.kind;
    if (kind == SCAN || kind == EXSCAN)
        return place_in(op->comm->groups, from) < place_in(op->comm->groups, to) + (kind == SCAN);
    return kind != BARRIER && (!does(op, FROM_ROOT) || from == op->collective.root) &&
           (!does(op, TO_ROOT) || to == op->collective.root);
}

static int count_between(const operation *op, int from, int to)
{
    /* The vectors of both groups must have one length. */
    if (does(op, REDUCES) && does(op, SCATTERS) && is_inter(op->comm))
        return op->collective.count * remote_group(op->comm, to)->size;
    if (!does(op, BY_SENDER | BY_RECEIVER))
        return op->collective.count;
    dice source = dice_for(op->seed, does(op, BY_SENDER) * from * MAX_RANKS + does(op, BY_RECEIVER) * to);
    return roll(&source, 0, op->collective.count);
}

static int roll_stride(const operation *op)
{
    if ((op->is_persistent && PERSISTENT_NEEDS_NAMED_TYPES) ||
        (op->collective.kind == ALLGATHERV && ALLGATHERV_NEEDS_ONE_EXTENT))
        return 1;
    return !does(op, REDUCES) && one_in(&program.own, 4) ? 2 : 1;
}

static void make_buffers(operation *op)
{
    const group *peers = remote_group(op->comm, program.me);
    int sent[MAX_RANKS], received[MAX_RANKS];
    for (int i = 0; i < peers->size; i++) {
        sent[i] = count_between(op, program.me, peers->ranks[i]);
        received[i] = count_between(op, peers->ranks[i], program.me);
    }
    const bool gaps = !does(op, REDUCES) && does(op, BY_SENDER | BY_RECEIVER);
    const bool scatters = does(op, SCATTERS), gathers = !does(op, REDUCES | FROM_ROOT);
    op->send = make_buffer(scatters ? peers->size : 1, sent, roll_stride(op), gaps && scatters);
    op->receive = make_buffer(gathers ? peers->size : 1, received, roll_stride(op), gaps && gathers);
}

/* The receiver that a block's values depend on. */
static int addressee(const operation *op, int rank)
{
    return does(op, SCATTERS) ? rank : 0;
}

static void fill_input(operation *op)
{
    const group *peers = remote_group(op->comm, program.me);
    buffer *input = op->collective.in_place ? op->receive : op->send;
    if (does(op, SCATTERS)) {
        for (int i = 0; i < peers->size; i++)
            fill_block(input, i, op, program.me, peers->ranks[i]);
    } else if (op->collective.kind == BCAST) {
        if (program.me == op->collective.root)
            fill_block(op->receive, 0, op, program.me, 0);
    } else {
        const bool at_own_place = op->collective.in_place && !does(op, REDUCES);
        fill_block(input, at_own_place ? place_in(peers, program.me) : 0, op, program.me, 0);
    }
}

static void expect_output(operation *op)
{
    const group *peers = remote_group(op->comm, program.me);
    buffer *output = op->receive;
    const int to = addressee(op, program.me);
    bool is_first = true;
    for (int i = 0; i < peers->size; i++) {
        const int from = peers->ranks[i];
        if (!flows(op, from, program.me))
            continue;
        if (is_first || !does(op, REDUCES))
            expect_block(output, does(op, REDUCES | FROM_ROOT) ? 0 : i, op, from, to);
        else
            for (int j = 0; j < output->counts[0]; j++)
                output->expected[j] += value_of(op, from, to, j);
        is_first = false;
    }
    if (op->collective.kind == EXSCAN && is_first)
        output->length = 0; /* undefined on the first rank */
}

static void fill_buffers(operation *op)
{
    reset_buffer(op->send);
    reset_buffer(op->receive);
    fill_input(op);
    expect_output(op);
}

static int root_argument(const operation *op)
{
    const int root = op->collective.root, place = place_in(remote_group(op->comm, program.me), root);
    if (place >= 0)
        return place;
    return root == program.me ? MPI_ROOT : MPI_PROC_NULL;
}

static void add(void *input, void *output, int *count, MPI_Datatype *type)
{
    EXPECT(*type == MPI_UNSIGNED);
    for (int i = 0; i < *count; i++)
        ((unsigned *)output)[i] += ((unsigned *)input)[i];
}

#define CALL(Name, name, ...)                                                       \
    (op->is_persistent ? PERSISTENT(Name)(__VA_ARGS__, MPI_INFO_NULL, &op->request) \
     : op->blocking    ? MPI_##Name(__VA_ARGS__)                                    \
                       : MPI_I##name(__VA_ARGS__, &op->request))

static int call_move(operation *op)
{
    const buffer *s = op->send, *r = op->receive;
    const void *input = op->collective.in_place ? MPI_IN_PLACE : s->words;
    const int count = s->counts[0], root = root_argument(op);
    MPI_Comm comm = op->comm->handle;
    switch (op->collective.kind) {
    case BARRIER:
        return CALL(Barrier, barrier, comm);
    case BCAST:
        return CALL(Bcast, bcast, r->words, count, r->type, root, comm);
    case GATHER:
        return CALL(Gather, gather, input, count, s->type, r->words, count, r->type, root, comm);
    case GATHERV:
        return CALL(Gatherv, gatherv, input, count, s->type, r->words, r->counts, r->displacements, r->type,
                    root, comm);
    case SCATTER:
        return CALL(Scatter, scatter, input, count, s->type, r->words, count, r->type, root, comm);
    case SCATTERV:
        return CALL(Scatterv, scatterv, input, s->counts, s->displacements, s->type, r->words, r->counts[0],
                    r->type, root, comm);
    case ALLGATHER:
        return CALL(Allgather, allgather, input, count, s->type, r->words, count, r->type, comm);
    case ALLGATHERV:
        return CALL(Allgatherv, allgatherv, input, count, s->type, r->words, r->counts, r->displacements,
                    r->type, comm);
    case ALLTOALL:
        return CALL(Alltoall, alltoall, input, count, s->type, r->words, count, r->type, comm);
    case ALLTOALLV:
        return CALL(Alltoallv, alltoallv, input, s->counts, s->displacements, s->type, r->words, r->counts,
                    r->displacements, r->type, comm);
    default:
        return CALL(Alltoallw, alltoallw, input, s->counts, s->byte_displacements, s->types, r->words,
                    r->counts, r->byte_displacements, r->types, comm);
    }
}

static int call_reduction(operation *op, MPI_Op sum)
{
    buffer *r = op->receive;
    const void *input = op->collective.in_place ? MPI_IN_PLACE : op->send->words;
    const int count = r->counts[0];
    MPI_Comm comm = op->comm->handle;
    switch (op->collective.kind) {
    case REDUCE:
        return CALL(Reduce, reduce, input, r->words, count, r->type, sum, root_argument(op), comm);
    case ALLREDUCE:
        return CALL(Allreduce, allreduce, input, r->words, count, r->type, sum, comm);
    case REDUCE_SCATTER: {
        const group *local = local_group(op->comm, program.me);
        for (int i = 0; i < local->size; i++)
            r->shares[i] = count_between(op, program.me, local->ranks[i]);
        return CALL(Reduce_scatter, reduce_scatter, input, r->words, r->shares, r->type, sum, comm);
    }
    case REDUCE_SCATTER_BLOCK:
        return CALL(Reduce_scatter_block, reduce_scatter_block, input, r->words, count, r->type, sum, comm);
    case SCAN:
        return CALL(Scan, scan, input, r->words, count, r->type, sum, comm);
    default:
        return CALL(Exscan, exscan, input, r->words, count, r->type, sum, comm);
    }
}

/* Datatypes and operations may be freed while the request is outstanding. */
static void call(operation *op)
{
    const char *manner = op->is_persistent ? "persistent" : op->blocking ? "blocking" : "nonblocking";
    announce("%s %s #%d on communicator %d: count %d, root %d, strides %d and %d%s%s", manner, op->name,
             op->number, op->comm->number, op->collective.count, op->collective.root, op->send->stride,
             op->receive->stride, op->collective.in_place ? ", in place" : "",
             op->collective.user_op ? ", user's operation" : "");
    if (op->collective.user_op)
        MPI_Op_create(add, op->number % 2, &op->sum);
    SUCCEEDS(does(op, REDUCES) ? call_reduction(op, op->sum) : call_move(op));
    const bool needs_handles = (op->is_persistent && PERSISTENT_NEEDS_ITS_HANDLES) ||
                               (op->collective.kind == ALLTOALLW && ALLTOALLW_NEEDS_ITS_TYPES);
    if (!needs_handles && one_in(&program.own, 2))
        free_handles(op);
}

static void start(operation *op)
{
    if (op->is_persistent) {
        fill_buffers(op);
        start_request(op);
        return;
    }
    make_buffers(op);
    fill_buffers(op);
    call(op);
    if (op->blocking)
        finish(op, NULL);
}

static bool can_call(collective kind, const communicator *comm, bool is_persistent)
{
    if ((kind == GATHER || kind == SCATTER) && is_persistent && PERSISTENT_GATHER_AND_SCATTER_FAIL)
        return false;
    if (kind == REDUCE_SCATTER_BLOCK && is_persistent && is_inter(comm))
        return !PERSISTENT_GATHER_AND_SCATTER_FAIL;
    if (kind == ALLGATHER && is_persistent && PERSISTENT_ALLGATHER_FAILS)
        return false;
    if ((kind == ALLTOALLW && LONE_ALLTOALLW_IS_WRONG) || (kind == ALLGATHERV && LONE_ALLGATHERV_IS_WRONG))
        return __builtin_popcountll(comm->members) > 1;
    return !is_inter(comm) || (kind != SCAN && kind != EXSCAN);
}

static operation *roll_collective(communicator *comm, bool blocks, bool is_persistent)
{
    collective kind;
    do
        kind = (collective)roll(&program.shared, 0, LENGTH(collectives) - 1);
    while (!can_call(kind, comm, is_persistent));
    operation *op = add_operation(collectives[kind].name, comm->members, start);
    op->comm = comm;
    op->blocking = blocks ? op->members : 0;
    op->needs_communicator = COLLECTIVES_NEED_THEIR_COMMUNICATOR;
    op->collective.kind = (int)kind;
    op->collective.root = roll_member(comm->members);
    if (kind == BCAST && is_inter(comm) && !blocks && INTER_IBCAST_NEEDS_FIRST_ROOT)
        op->collective.root = local_group(comm, op->collective.root)->ranks[0];
    op->collective.count = roll_count(&program.shared);
    if (op->collective.count > 1000 && does(op, SCATTERS))
        op->collective.count /= 1 + program.size / 2;
    op->collective.in_place = does(op, MAY_BE_IN_PLACE) && !is_inter(comm) && one_in(&program.shared, 3);
    op->collective.user_op = does(op, REDUCES) && one_in(&program.shared, 3);
    return op;
}

void step_blocking_collective(void)
{
    issue(roll_collective(roll_communicator(), true, false));
}

void step_nonblocking_collective(void)
{
    issue(roll_collective(roll_communicator(), false, false));
}

/* Making the request is a collective call that may block. */
void step_persistent_collective(void)
{
    communicator *comm = roll_communicator();
    const bool is_member = enter(comm);
    operation *op = roll_collective(comm, false, true);
    keep_persistent(op);
    op->is_persistent_collective = true;
    op->needs_start = UNSTARTED_COLLECTIVE_HANGS;
    if (is_member) {
        make_buffers(op);
        call(op);
    }
}
