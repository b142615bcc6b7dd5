/* Point-to-point messages. Either side may block, and a receive may use wildcards. */
#include "mixed/mixed.h"

static int place_of_peer(const operation *op)
{
    const int peer = program.me == op->message.sender ? op->message.receiver : op->message.sender;
    return place_in(remote_group(op->comm, program.me), peer);
}

static void verify(const operation *op, const MPI_Status *status)
{
    if (!status || program.me != op->message.receiver)
        return;
    EXPECT(status->MPI_SOURCE == place_of_peer(op));
    EXPECT(status->MPI_TAG == op->message.tag);
    expect_moved(status, op->message.count * (MPI_Count)sizeof(unsigned));
}

static void make_own_buffer(operation *op)
{
    buffer *memory = make_buffer(1, &op->message.count, roll(&program.own, 1, 2), false);
    *(program.me == op->message.sender ? &op->send : &op->receive) = memory;
}

static void fill_own_buffer(operation *op)
{
    reset_buffer(op->send ? op->send : op->receive);
    if (op->send)
        fill_block(op->send, 0, op, op->message.sender, op->message.receiver);
    else
        expect_block(op->receive, 0, op, op->message.sender, op->message.receiver);
}

static void call_send(operation *op)
{
    const bool is_synchronous = one_in(&program.own, 3), blocks = has(op->blocking, program.me);
    const int count = op->message.count, peer = place_of_peer(op), tag = op->message.tag;
    const buffer *s = op->send;
    MPI_Comm comm = op->comm->handle;
    announce("%s%s send #%d on communicator %d: count %d to rank %d",
             op->is_persistent ? "persistent"
             : blocks          ? "blocking"
                               : "nonblocking",
             is_synchronous ? " synchronous" : "", op->number, op->comm->number, count, op->message.receiver);
    if (op->is_persistent)
        (is_synchronous ? MPI_Ssend_init : MPI_Send_init)(s->words, count, s->type, peer, tag, comm,
                                                          &op->request);
    else if (!blocks)
        (is_synchronous ? MPI_Issend : MPI_Isend)(s->words, count, s->type, peer, tag, comm, &op->request);
    else {
        (is_synchronous ? MPI_Ssend : MPI_Send)(s->words, count, s->type, peer, tag, comm);
        finish(op, NULL);
    }
}

static void call_receive(operation *op)
{
    const bool blocks = has(op->blocking, program.me);
    const int source = one_in(&program.own, 2) ? MPI_ANY_SOURCE : place_of_peer(op);
    const int tag = op->comm->any_tag && one_in(&program.own, 2) ? MPI_ANY_TAG : op->message.tag;
    const int count = op->message.count;
    const buffer *r = op->receive;
    MPI_Comm comm = op->comm->handle;
    announce("%s receive #%d on communicator %d: count %d from rank %d%s%s",
             op->is_persistent ? "persistent"
             : blocks          ? "blocking"
                               : "nonblocking",
             op->number, op->comm->number, count, op->message.sender,
             source == MPI_ANY_SOURCE ? ", any source" : "", tag == MPI_ANY_TAG ? ", any tag" : "");
    if (op->is_persistent)
        MPI_Recv_init(r->words, count, r->type, source, tag, comm, &op->request);
    else if (!blocks)
        MPI_Irecv(r->words, count, r->type, source, tag, comm, &op->request);
    else {
        MPI_Status status = stale_status();
        if (one_in(&program.own, 2)) {
            MPI_Probe(source, tag, comm, &status);
            verify(op, &status);
        }
        MPI_Recv(r->words, count, r->type, source, tag, comm, &status);
        finish(op, &status);
    }
}

static void call(operation *op)
{
    if (op->send)
        call_send(op);
    else
        call_receive(op);
}

static void start(operation *op)
{
    if (op->is_persistent) {
        fill_own_buffer(op);
        start_request(op);
        return;
    }
    make_own_buffer(op);
    fill_own_buffer(op);
    call(op);
}

/* NULL on a communicator of one rank. */
static operation *roll_message(communicator *comm)
{
    const int receiver = roll_member(comm->members);
    const group *peers = remote_group(comm, receiver);
    const int shift = comm->any_tag ? 1 : roll(&program.shared, 1, peers->size - (peers->size > 1));
    const int sender = peers->ranks[(place_in(local_group(comm, receiver), receiver) + shift) % peers->size];
    if (sender == receiver)
        return NULL;
    operation *op = add_operation("message", only(sender) | only(receiver), start);
    op->comm = comm;
    op->verify = verify;
    op->message.sender = sender;
    op->message.receiver = receiver;
    op->message.count = roll_count(&program.shared);
    op->message.tag = op->number;
    return op;
}

void step_message(void)
{
    operation *op = roll_message(roll_communicator());
    if (!op)
        return;
    op->blocking = roll_subset(roll_subset(op->members));
    issue(op);
}

void step_persistent_message(void)
{
    communicator *comm = roll_communicator();
    enter(comm);
    operation *op = roll_message(comm);
    if (!op)
        return;
    keep_persistent(op);
    if (has(op->members, program.me)) {
        make_own_buffer(op);
        call(op);
    }
}
