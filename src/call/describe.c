#include "call/describe.h"

#include "base/real.h"
#include "call/flow.h"

/* The room holds the blocks of both flows. */
static cs_block *room_for(const cs_call *call, int list)
{
    return (cs_block *)call->room->start + (ptrdiff_t)list * call->channel->team->size;
}

static bool describe_send(cs_call *call, const cs_side *side, cs_group peers)
{
    call->send.blocks = room_for(call, 0);
    return cs_flow_describe(call, &call->send, side, peers);
}

static bool describe_receive(cs_call *call, const cs_side *side, cs_group peers)
{
    call->receive.blocks = room_for(call, 1);
    return cs_flow_describe(call, &call->receive, side, peers);
}

static const char keep_sendbuf[] =
    "only the root of an intracommunicator may pass MPI_IN_PLACE; the others need a sendbuf.";

static bool misplaced(cs_call *call, const cs_flow *flow, const char *where, const char *hint)
{
    return cs_call_fault(call, CS_CODE_IN_PLACE_INVALID, flow->shape->buffer, -1, hint,
                         "passes MPI_IN_PLACE %s", where);
}

/* For the calls in which MPI_IN_PLACE stands for the send buffer. */
static bool read_in_place(cs_call *call)
{
    if (call->arguments->receive.buffer == MPI_IN_PLACE)
        return misplaced(call, &call->receive, "as the receive buffer",
                         "in this call MPI_IN_PLACE stands for sendbuf, and the data is in recvbuf.");
    call->in_place = call->arguments->send.buffer == MPI_IN_PLACE;
    if (call->in_place && cs_team_is_inter(call->channel->team))
        return misplaced(call, &call->send, "on an intercommunicator",
                         "an intercommunicator's calls need separate send and receive buffers.");
    return true;
}

static bool describe_exchange(cs_call *call)
{
    const cs_group peers = call->channel->team->remote;
    if (!read_in_place(call) || (!call->in_place && !describe_send(call, &call->arguments->send, peers)) ||
        !describe_receive(call, &call->arguments->receive, peers))
        return false;
    if (call->in_place)
        call->send = call->receive;
    return true;
}

static bool read_root(cs_call *call)
{
    const cs_team *team = call->channel->team;
    const int root = call->arguments->root;
    static const char hint[] =
        "the root is a rank of this communicator, or of the other group of an intercommunicator. "
        "MPI_ROOT and MPI_PROC_NULL are for intercommunicators only.";
    if (root >= 0 && root < team->remote.size)
        call->root = team->remote.first + root;
    else if (cs_team_is_inter(team) && root == MPI_ROOT)
        call->root = team->member;
    else if (!cs_team_is_inter(team) && (root == MPI_ROOT || root == MPI_PROC_NULL))
        return cs_call_fault(call, CS_CODE_INVALID_ARGUMENT, "root", -1, hint,
                             "passes %s on an intracommunicator",
                             root == MPI_ROOT ? "MPI_ROOT" : "MPI_PROC_NULL");
    else if (root != MPI_PROC_NULL)
        return cs_call_fault(call, CS_CODE_INVALID_ARGUMENT, "root", -1, hint,
                             "names root %d, but the ranks are 0 to %d", root, team->remote.size - 1);
    return true;
}

/* In place, the root's own block stays where it is, and takes no part. */
static void leave_out_own_block(cs_call *call, cs_flow *flow)
{
    cs_block *own = &flow->blocks[call->channel->team->member];
    call->in_place = true;
    flow->bytes -= own->bytes;
    *own = (cs_block){0};
}

/* A scatter, or with the two sides exchanged a gather. */
static bool describe_star(cs_call *call, bool scatters)
{
    const cs_team *team = call->channel->team;
    const cs_arguments *given = call->arguments;
    const cs_side *many = scatters ? &given->send : &given->receive,
                  *one = scatters ? &given->receive : &given->send;
    cs_flow *many_flow = scatters ? &call->send : &call->receive,
            *one_flow = scatters ? &call->receive : &call->send;
    if (call->root == team->member) {
        if (many->buffer == MPI_IN_PLACE)
            return misplaced(call, many_flow, scatters ? "as the send buffer" : "as the receive buffer",
                             scatters ? "in a scatter MPI_IN_PLACE stands for the root's recvbuf."
                                      : "in a gather MPI_IN_PLACE stands for the root's sendbuf.");
        if (!(scatters ? describe_send : describe_receive)(call, many, team->remote))
            return false;
        if (!cs_team_is_inter(team) && one->buffer == MPI_IN_PLACE)
            leave_out_own_block(call, many_flow);
        if (cs_team_is_inter(team) || call->in_place)
            return true;
    }
    if (one->buffer == MPI_IN_PLACE)
        return misplaced(call, one_flow, "but is not the root",
                         scatters ? "only the root of an intracommunicator may keep its block in place; the "
                                    "others need a recvbuf."
                                  : keep_sendbuf);
    return (scatters ? describe_receive : describe_send)(call, one, (cs_group){call->root, 1});
}

/* Makes a flow of one block stand for all peers. */
static bool to_everyone(const cs_call *call, cs_flow *flow)
{
    flow->peers = call->channel->team->remote;
    return true;
}

static cs_group first_peer(const cs_call *call)
{
    return (cs_group){call->channel->team->remote.first, 1};
}

/* So that the sums balance, the rank expects what it sends, although it stores nothing. */
static void expect_own_block(cs_call *call, cs_group peers)
{
    call->receive = call->send;
    call->receive.peers = peers;
    call->receive.ordered = true;
    call->receive.bytes = 0;
}

static bool describe_broadcast(cs_call *call)
{
    const cs_team *team = call->channel->team;
    const cs_side *side = &call->arguments->receive;
    if (side->buffer == MPI_IN_PLACE)
        return misplaced(call, &call->receive, "to a broadcast",
                         "a broadcast has one buffer, which every rank passes.");
    if (call->root != team->member)
        return describe_receive(call, side, (cs_group){call->root, 1});
    if (!describe_send(call, side, first_peer(call)))
        return false;
    if (!cs_team_is_inter(team))
        expect_own_block(call, (cs_group){call->root, 1});
    return to_everyone(call, &call->send);
}

static bool describe_allgather(cs_call *call)
{
    const cs_team *team = call->channel->team;
    if (!read_in_place(call) ||
        (!call->in_place && !describe_send(call, &call->arguments->send, first_peer(call))) ||
        !describe_receive(call, &call->arguments->receive, team->remote))
        return false;
    if (call->in_place) {
        cs_block *own = &call->receive.blocks[team->member];
        call->send = (cs_flow){own,
                               .count = 1,
                               .shape = call->receive.shape,
                               .bytes = own->bytes,
                               .largest = own->bytes,
                               .ordered = true};
    }
    return to_everyone(call, &call->send);
}

static bool read_op(cs_call *call)
{
    MPI_Op op = call->arguments->op;
    if (op == MPI_OP_NULL)
        return cs_call_fault(
            call, CS_CODE_INVALID_ARGUMENT, "op", -1,
            "MPI_Op_free sets a handle to MPI_OP_NULL. Was the operation freed, or never made?",
            "passes MPI_OP_NULL");
    if (!call->op || !call->vector.bytes || cs_type_takes_op(call->vector.type, op))
        return true;
    char type[192];
    cs_type_spell(call->vector.type->handle, type, sizeof type);
    return cs_call_fault(
        call, CS_CODE_INVALID_ARGUMENT, "op", -1,
        "each predefined operation takes certain predefined types. For others, and for derived types, "
        "make an operation with MPI_Op_create.",
        "applies %s to %s, which the MPI library refuses", cs_op_name(call->op), type);
}

/* The vector that a rank brings to a reduction. */
static bool describe_operand(cs_call *call, cs_group peers)
{
    cs_side side = call->arguments->receive;
    if (call->in_place)
        call->send.shape = call->receive.shape;
    else
        side.buffer = call->arguments->send.buffer;
    return describe_send(call, &side, peers);
}

static bool describe_reduce(cs_call *call)
{
    const cs_team *team = call->channel->team;
    const bool is_root = call->root == team->member, brings = !is_root || !cs_team_is_inter(team);
    if (is_root && brings && !read_in_place(call))
        return false;
    if (!is_root && call->arguments->send.buffer == MPI_IN_PLACE)
        return misplaced(call, &call->send, "but is not the root", keep_sendbuf);
    if ((brings && !describe_operand(call, (cs_group){call->root, 1})) ||
        (is_root && !(describe_receive(call, &call->arguments->receive, first_peer(call)) &&
                      to_everyone(call, &call->receive))))
        return false;
    call->vector = brings ? call->send.blocks[0] : call->receive.blocks[0];
    return read_op(call);
}

static bool describe_allreduce(cs_call *call)
{
    const cs_team *team = call->channel->team;
    if ((call->shape->traits & CS_SCANS) && cs_team_is_inter(team))
        return cs_call_fault(call, CS_CODE_INVALID_ARGUMENT, "comm", -1,
                             "a scan needs an intracommunicator, which MPI_Intercomm_merge makes.",
                             "passes an intercommunicator");
    if (!read_in_place(call) || !describe_operand(call, first_peer(call)))
        return false;
    if ((call->shape->traits & CS_EXCLUSIVE) && team->member == 0)
        expect_own_block(call, team->remote);
    else if (!describe_receive(call, &call->arguments->receive, first_peer(call)))
        return false;
    call->vector = call->send.blocks[0];
    return to_everyone(call, &call->send) && to_everyone(call, &call->receive) && read_op(call);
}

static bool describe_reduce_scatter(cs_call *call)
{
    const cs_team *team = call->channel->team;
    const cs_side *given = &call->arguments->receive;
    if (!read_in_place(call) || !describe_operand(call, team->local))
        return false;
    if (call->send.bytes) {
        const cs_block *block = call->send.blocks;
        while (!block->bytes)
            block++;
        call->vector =
            (cs_block){block->base, block->type, call->send.bytes / block->type->size, call->send.bytes};
        call->kernel = cs_kernel_find(call->op, block->type);
    }
    cs_side side = *given;
    if (side.counts)
        side.counts += team->member - team->local.first;
    return describe_receive(call, &side, (cs_group){team->member, 1}) && read_op(call);
}

static bool describe_data(cs_call *call)
{

    if (!call->room ||
        !cs_buffer_reserve(call->room, call->channel->team->size * (int64_t)CS_ROOM_PER_MEMBER)) {
        call->own.flags |= CS_NO_MEMORY;
        return false;
    }
    if ((call->shape->traits & CS_ROOTED) && !read_root(call))
        return false;
    /* The others in the root's group of an intercommunicator take no part. */
    if ((call->shape->traits & CS_ROOTED) && call->root < 0)
        return true;
    if (call->shape->traits & CS_REDUCES)
        call->op = cs_op_number(call->arguments->op);
    switch (call->shape->family) {
    case CS_EXCHANGE:
        return describe_exchange(call);
    case CS_SCATTER:
    case CS_GATHER:
        return describe_star(call, call->shape->family == CS_SCATTER);
    case CS_BROADCAST:
        return describe_broadcast(call);
    case CS_ALLGATHER:
        return describe_allgather(call);
    case CS_REDUCE:
        return describe_reduce(call);
    case CS_ALLREDUCE:
        return describe_allreduce(call);
    case CS_FILE_WRITE:
        return describe_send(call, &call->arguments->send, (cs_group){call->channel->team->member, 1});
    case CS_FILE_READ:
        return describe_receive(call, &call->arguments->receive, (cs_group){call->channel->team->member, 1});
    default:
        return describe_reduce_scatter(call);
    }
}

static void empty_flows(cs_call *call)
{
    call->send = (cs_flow){.shape = call->shape->send, .ordered = true};
    call->receive = (cs_flow){.shape = call->shape->receive, .ordered = true};
    call->vector = (cs_block){0};
}

void cs_describe(cs_call *call)
{
    call->in_place = call->rides = false;
    call->root = -1;
    call->op = 0;
    call->unchecked = NULL;
    call->own = (cs_envelope){0};
    call->fault.severity = CS_SEVERITY_OFF;
    empty_flows(call);
    call->described = !call->shape->send || describe_data(call);
    if (!call->described)
        empty_flows(call);
    call->own.largest = call->send.largest;
    call->own.flags |= call->in_place ? CS_IN_PLACE : CS_OUT_OF_PLACE;
}

void cs_describe_remote_parts(cs_call *call)
{
    const cs_team *team = call->channel->team;
    int64_t *parts = cs_describe_spare_room(call);
    cs_real.Allgather(&call->receive.bytes, 1, MPI_INT64_T, parts, 1, MPI_INT64_T, call->arguments->comm);
    call->send.peers = team->remote;
    call->send.count = team->remote.size;
    const cs_type *type = call->vector.type;
    char *base = call->vector.base;
    for (int rank = 0; rank < team->remote.size; rank++) {
        int64_t count = parts[rank] / type->size;
        call->send.blocks[rank] = (cs_block){base, type, count, parts[rank]};
        base = cs_address(base, count * type->extent);
    }
}
