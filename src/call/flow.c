#include "call/flow.h"

#include <inttypes.h>

#include "datatype/opaque.h"
#include "trace/run.h"

/* Linux maps nothing below this, so data there comes from a null pointer, not from MPI_BOTTOM. */
enum { LOWEST_ADDRESS = 65536 };

bool cs_refuse_type(cs_call *call, cs_type_status status, MPI_Datatype handle, const char *argument,
                    int index)
{
    if (status == CS_TYPE_UNDECODED) {
        call->own.flags |= CS_UNDECODED;
        call->unchecked = "blocks";
        cs_run_undecoded_type();
        return false;
    }
    if (status == CS_TYPE_NULL)
        return cs_call_invalid(
            call, MPI_ERR_TYPE, argument, index,
            "MPI_Type_free sets a handle to MPI_DATATYPE_NULL. Was the type freed, or never made?",
            "passes MPI_DATATYPE_NULL%s", call->shape->send ? " for a block that is not empty" : "");
    char name[192];
    cs_type_spell(handle, name, sizeof name);
    if (status == CS_TYPE_FREED)
        return cs_call_invalid(call, MPI_ERR_TYPE, argument, index,
                               "MPI_Type_free ends every copy of a handle. Free the type after its last use.",
                               "passes %s, which it has freed", name);
    return cs_call_invalid(call, MPI_ERR_TYPE, argument, index,
                           "call MPI_Type_commit on a derived type before using it.",
                           "passes %s, which is not committed", name);
}

static bool refuse_null(cs_call *call, const char *array)
{
    return cs_call_invalid(call, MPI_ERR_ARG, array, -1,
                           "this rank must pass the array. Was it allocated on another rank only?",
                           "passes a null pointer for an array");
}

static bool refuse_count(cs_call *call, const cs_flow *flow, int64_t count, int member)
{
    return cs_call_invalid(call, MPI_ERR_COUNT, flow->shape->count, cs_call_index(call, flow, member),
                           "a count that overflowed an int, or was never set, is often negative.",
                           "passes the negative count %" PRId64, count);
}

/* Whether count x unit + before bytes could be addressed. Sums of a few such sizes do not overflow. */
static bool fits_in_memory(int64_t count, int64_t unit, int64_t before)
{
    const int64_t limit = INT64_C(1) << 60;
    int64_t bytes;
    return !__builtin_mul_overflow(count, unit, &bytes) && bytes > -limit && bytes < limit - before;
}

/* For a count, or else a displacement. */
static bool refuse_size(cs_call *call, const cs_flow *flow, bool is_count, int64_t value, int member)
{
    const bool is_wide_array = cs_is_large(call->arguments) && flow->shape->spread != CS_EVEN;
    return cs_call_invalid(
        call, is_count ? MPI_ERR_COUNT : MPI_ERR_ARG,
        is_count ? flow->shape->count : flow->shape->displacement, cs_call_index(call, flow, member),
        is_wide_array
            ? "the _c form takes arrays of MPI_Count and MPI_Aint. Is this one of int, or was it never set?"
            : "was the value never set?",
        "passes the %s %" PRId64 ", which reaches beyond any memory", is_count ? "count" : "displacement",
        value);
}

static bool refuse_buffer(cs_call *call, const cs_flow *flow)
{
    return cs_call_invalid(
        call, MPI_ERR_BUFFER, flow->shape->buffer, -1,
        "did an allocation fail, or happen on another rank only? MPI_BOTTOM needs a type that holds "
        "absolute addresses.",
        "passes a null buffer for %" PRId64 " bytes", flow->bytes);
}

static void account(cs_call *call, cs_flow *flow, const cs_block *block)
{
    intptr_t low = cs_block_low(block), high = cs_block_high(block);
    unsigned flags = block->type->flags;
    flow->ordered &= (flags & CS_TYPE_DENSE) && low >= flow->high;
    flow->low = cs_min(flow->low, low);
    flow->high = cs_max(flow->high, high);
    flow->bytes += block->bytes;
    flow->largest = cs_max(flow->largest, block->bytes);
    call->own.flags |=
        (flags & CS_TYPE_HAS_BYTE ? CS_USES_BYTE : 0U) | (flags & CS_TYPE_HAS_PACKED ? CS_USES_PACKED : 0U);
}

static void note_type(cs_noted_types *noted, MPI_Datatype handle, const cs_type *type)
{
    if (!(type->flags & CS_TYPE_PREDEFINED) && noted->count++ < CS_NOTED_TYPES) {
        noted->handles[noted->count - 1] = handle;
        noted->serials[noted->count - 1] = type->serial;
    }
}

static bool list_blocks(cs_call *call, cs_flow *flow, const cs_side *side, cs_group peers)
{
    const cs_spread spread = flow->shape->spread;
    flow->peers = peers;
    flow->count = peers.size;
    flow->low = INTPTR_MAX;
    flow->high = INTPTR_MIN;
    if (spread != CS_EVEN && !side->counts)
        return refuse_null(call, flow->shape->count);

    const cs_type *type = NULL;
    MPI_Datatype last_handle = MPI_DATATYPE_NULL;
    int64_t elements_before = 0;
    for (int index = 0; index < peers.size; index++) {
        cs_block *block = &flow->blocks[index];
        const int64_t count = spread == CS_EVEN ? side->count : cs_side_count(call->arguments, side, index);
        *block = (cs_block){0};
        if (count < 0)
            return refuse_count(call, flow, count, peers.first + index);
        if (count == 0)
            continue;
        if (spread == CS_TYPED && !side->types)
            return refuse_null(call, flow->shape->type);
        MPI_Datatype handle = spread == CS_TYPED ? side->types[index] : side->type;
        if (!type || handle != last_handle) {
            last_handle = handle;
            type = call->only_type;
            const cs_type_status status = type ? CS_TYPE_OK : cs_type_find(handle, &type);
            if (call->opaque_types && (status == CS_TYPE_OK || status == CS_TYPE_UNDECODED))
                type = cs_opaque_type_add(call->opaque_types, handle);
            else if (status != CS_TYPE_OK)
                return cs_refuse_type(call, status, handle, flow->shape->type,
                                      spread == CS_TYPED ? index : -1);
            note_type(&call->derived_types, handle, type);
        }
        if (type->size == 0)
            continue;
        if (spread >= CS_PLACED && !side->displacements)
            return refuse_null(call, flow->shape->displacement);
        if (!fits_in_memory(count, type->size, flow->bytes) || !fits_in_memory(count, type->extent, 0))
            return refuse_size(call, flow, true, count, peers.first + index);
        int64_t displacement =
            spread >= CS_PLACED ? cs_side_displacement(call->arguments, side, index) : elements_before;
        if (spread == CS_PLACED && !fits_in_memory(displacement, type->extent, 0))
            return refuse_size(call, flow, false, displacement, peers.first + index);
        displacement = (int64_t)((uint64_t)displacement * (uint64_t)(spread == CS_TYPED ? 1 : type->extent));
        *block = (cs_block){cs_address(side->buffer, displacement), type, count, count * type->size};
        account(call, flow, block);
        elements_before += count;
    }
    return true;
}

/* From the first peer's block. */
static bool make_whole(cs_call *call, cs_flow *flow, cs_group peers)
{
    cs_block *block = flow->blocks;
    const int64_t count = block->count;
    flow->peers = peers;
    flow->is_whole = true;
    if (!block->bytes)
        return true;
    if (!fits_in_memory(peers.size, block->bytes, 0) ||
        !fits_in_memory(peers.size, count * block->type->extent, 0))
        return refuse_size(call, flow, true, count, peers.first);
    block->count *= peers.size;
    flow->bytes = block->bytes *= peers.size;
    flow->low = cs_block_low(block);
    flow->high = cs_block_high(block);
    return true;
}

bool cs_flow_describe(cs_call *call, cs_flow *flow, const cs_side *side, cs_group peers)
{
    const bool is_whole = peers.size > call->list_length;
    return list_blocks(call, flow, side, is_whole ? (cs_group){peers.first, 1} : peers) &&
           (!is_whole || make_whole(call, flow, peers)) &&
           (side->buffer || flow->low >= LOWEST_ADDRESS || refuse_buffer(call, flow));
}
