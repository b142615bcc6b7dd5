#include "call/describe.h"

#include "agree/service.h"
#include "call/moves.h"
#include "call/reductions.h"
#include "call/sides.h"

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
        return cs_call_invalid(call, MPI_ERR_ROOT, "root", -1, hint, "passes %s on an intracommunicator",
                               root == MPI_ROOT ? "MPI_ROOT" : "MPI_PROC_NULL");
    else if (root != MPI_PROC_NULL)
        return cs_call_invalid(call, MPI_ERR_ROOT, "root", -1, hint,
                               "names root %d, but the ranks are 0 to %d", root, team->remote.size - 1);
    return true;
}

/* Whether its flows have one block at most, whatever the team. */
static bool has_single_blocks(const cs_shape *shape)
{
    return shape->family == CS_NO_DATA || shape->family == CS_BROADCAST || shape->family == CS_REDUCE ||
           shape->family == CS_ALLREDUCE || cs_accesses_file(shape);
}

/* On one node the team is small, and eager calls read the lists at once. So do the two slow checks. */
static bool may_be_whole(const cs_team *team, const cs_arguments *arguments)
{
    const cs_shape *shape = &cs_shapes[arguments->kind];
    return team->nodes > 1 && !(shape->traits & CS_NONBLOCKING) && !arguments->file && shape->send &&
           shape->send->spread == CS_EVEN && shape->receive->spread == CS_EVEN &&
           !(shape->family == CS_REDUCE_SCATTER && cs_team_is_inter(team)) && !cs_settings->check.results &&
           !cs_settings->check.buffers;
}

bool cs_describe_lists_all(const cs_team *team, const cs_arguments *arguments)
{
    return !has_single_blocks(&cs_shapes[arguments->kind]) && !may_be_whole(team, arguments);
}

static bool reserve_scratch(cs_call *call, bool is_whole)
{
    const int size = call->channel->team->size;
    const bool are_single = has_single_blocks(call->shape);
    call->list_length = is_whole || are_single ? 1 : size;
    return call->scratch &&
           cs_buffer_reserve(call->scratch, call->list_length * (int64_t)CS_SCRATCH_PER_MEMBER) &&
           (!is_whole || are_single ||
            cs_buffer_reserve(&call->workspace->listed_blocks, 2 * (int64_t)sizeof(cs_block) * size));
}

static bool describe_data(cs_call *call, bool is_whole)
{
    if (!reserve_scratch(call, is_whole)) {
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
    case CS_NO_DATA:
        return true;
    case CS_EXCHANGE:
        return cs_describe_exchange(call);
    case CS_SCATTER:
    case CS_GATHER:
        return cs_describe_rooted(call, call->shape->family == CS_SCATTER);
    case CS_BROADCAST:
        return cs_describe_broadcast(call);
    case CS_ALLGATHER:
        return cs_describe_allgather(call);
    case CS_REDUCE:
        return cs_describe_reduce(call);
    case CS_ALLREDUCE:
        return cs_describe_allreduce(call);
    case CS_FILE_WRITE:
        return cs_describe_send(call, &call->arguments->send, (cs_group){call->channel->team->member, 1});
    case CS_FILE_READ:
        return cs_describe_receive(call, &call->arguments->receive,
                                   (cs_group){call->channel->team->member, 1});
    default:
        return cs_describe_reduce_scatter(call);
    }
}

static void empty_flows(cs_call *call)
{
    call->send = (cs_flow){.shape = call->shape->send, .ordered = true};
    call->receive = (cs_flow){.shape = call->shape->receive, .ordered = true};
    call->vector = (cs_block){0};
}

static void describe(cs_call *call, bool is_whole, struct cs_opaque_type **opaque_types,
                     const cs_type *only_type)
{
    call->opaque_types = opaque_types;
    call->only_type = only_type;
    call->is_deferred = false;
    call->in_place = false;
    call->copy_in = NULL;
    call->adapts = false;
    call->adapts_above = INT64_MAX;
    call->root = -1;
    call->op = 0;
    call->derived_types.count = 0;
    call->unchecked = NULL;
    call->own = (cs_header){0};
    call->fault.severity = CS_SEVERITY_OFF;
    empty_flows(call);
    const bool is_bare = !call->shape->send && !(call->shape->traits & CS_TUNED);
    call->described = is_bare || describe_data(call, is_whole);
    if (!call->described)
        empty_flows(call);
    call->own.largest = call->send.largest;
    call->own.flags |= call->in_place ? CS_IN_PLACE : CS_OUT_OF_PLACE;
}

void cs_describe(cs_call *call)
{
    describe(call, call->workspace && may_be_whole(call->channel->team, call->arguments), NULL, NULL);
}

void cs_describe_in_lists(cs_call *call)
{
    describe(call, false, NULL, NULL);
}

void cs_describe_with(cs_call *call, struct cs_opaque_type **opaque_types)
{
    describe(call, false, opaque_types, NULL);
}

void cs_describe_as(cs_call *call, const cs_type *only_type)
{
    describe(call, false, NULL, only_type);
}

void cs_describe_remote_parts(cs_call *call)
{
    const cs_team *team = call->channel->team;
    int64_t *parts = cs_describe_spare_scratch(call);
    cs_service_allgather(call->channel, &call->receive.bytes, sizeof *parts, parts);
    parts += team->remote.first;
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

void cs_describe_commutativity(cs_call *call)
{
    int commutes = 1;
    if (call->vector.bytes)
        PMPI_Op_commutative(call->arguments->op, &commutes);
    call->own.flags =
        (call->own.flags & ~(uint32_t)CS_NOT_COMMUTATIVE) | (commutes ? 0U : CS_NOT_COMMUTATIVE);
}
