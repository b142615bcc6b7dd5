#include "call/describe.h"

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

static bool describe_scatter(cs_call *call)
{
    const cs_team *team = call->channel->team;
    const cs_side *send = &call->arguments->send, *receive = &call->arguments->receive;
    if (!read_root(call))
        return false;
    if (call->root < 0)
        return true;
    if (call->root == team->member) {
        if (send->buffer == MPI_IN_PLACE)
            return misplaced(call, &call->send, "as the send buffer",
                             "in a scatter MPI_IN_PLACE stands for the root's recvbuf.");
        if (!describe_send(call, send, team->remote))
            return false;
        if (cs_team_is_inter(team))
            return true;
        if (receive->buffer == MPI_IN_PLACE) {
            call->in_place = true;
            call->send.bytes -= call->send.blocks[team->member].bytes;
            call->send.blocks[team->member] = (cs_block){0};
            return true;
        }
    }
    if (receive->buffer == MPI_IN_PLACE)
        return misplaced(
            call, &call->receive, "but is not the root",
            "only the root of an intracommunicator may keep its block in place; the others need a recvbuf.");
    return describe_receive(call, receive, (cs_group){call->root, 1});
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

static bool describe_reduction(cs_call *call)
{
    const cs_team *team = call->channel->team;
    const cs_side *given = &call->arguments->receive;
    call->op = cs_op_number(call->arguments->op);
    if (!read_in_place(call))
        return false;
    cs_side side = *given;
    if (call->in_place)
        call->send.shape = call->receive.shape;
    else
        side.buffer = call->arguments->send.buffer;
    if (!describe_send(call, &side, team->local))
        return false;
    if (call->send.bytes) {
        const cs_block *block = call->send.blocks;
        while (!block->bytes)
            block++;
        call->vector =
            (cs_block){block->base, block->type, call->send.bytes / block->type->size, call->send.bytes};
        call->kernel = cs_kernel_find(call->op, block->type);
    }
    side = *given;
    if (side.counts)
        side.counts += team->member - team->local.first;
    return describe_receive(call, &side, (cs_group){team->member, 1}) && read_op(call);
}

static bool describe_data(cs_call *call)
{

    if (!call->workspace ||
        !cs_buffer_reserve(call->room, call->channel->team->size * (int64_t)CS_ROOM_PER_MEMBER)) {
        call->own.flags |= CS_NO_MEMORY;
        return false;
    }
    switch (call->shape->family) {
    case CS_EXCHANGE:
        return describe_exchange(call);
    case CS_SCATTER:
        return describe_scatter(call);
    default:
        return describe_reduction(call);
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
    call->described = call->shape->family == CS_NO_DATA || describe_data(call);
    if (!call->described)
        empty_flows(call);
    call->own.largest = call->send.largest;
    call->own.flags |= call->in_place ? CS_IN_PLACE : CS_OUT_OF_PLACE;
}

void cs_describe_remote_parts(cs_call *call)
{
    const cs_team *team = call->channel->team;
    int64_t *parts = cs_describe_spare_room(call);
    PMPI_Allgather(&call->receive.bytes, 1, MPI_INT64_T, parts, 1, MPI_INT64_T, call->arguments->comm);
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
