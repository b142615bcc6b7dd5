#include "coll/fold.h"

#include <stdlib.h>

#include "coll/algorithm.h"

/* The folding buffer holds two packed stretches, then two of the same in the type's own layout. */
enum { PARTIAL, OWN_OPERAND, LAID_OUT };

/* Where the elements of a type lie, padding included, since an operation may assign whole structures. */
typedef struct {
    int64_t batch;      /* elements that are laid out at a time */
    int64_t low, bytes; /* their span, from the first one's base; both multiples of the cache line */
} layout_room;

static int64_t stretch_room(const cs_type *type)
{
    return cs_round_up(cs_max(CS_FOLD_BYTES, type->size), CS_CACHE_LINE);
}

static layout_room measure(const cs_type *type)
{
    MPI_Count lower, extent;
    PMPI_Type_get_extent_x(type->handle, &lower, &extent);
    int64_t batch = cs_max(1, CS_FOLD_BYTES / cs_max(type->size, llabs(extent)));
    int64_t reach = (batch - 1) * extent;
    int64_t low = cs_min(type->true_lower, lower + cs_min(0, extent)) + cs_min(0, reach);
    int64_t high = cs_max(type->true_lower + type->true_extent, lower + cs_max(0, extent)) + cs_max(0, reach);
    low &= -(int64_t)CS_CACHE_LINE;
    return (layout_room){batch, low, cs_round_up(high - low, CS_CACHE_LINE)};
}

static char *room(const cs_call *call, int which)
{
    return (char *)call->workspace->folding.start + which * stretch_room(call->vector.type);
}

bool cs_fold_prepare(const cs_call *call)
{
    const cs_type *type = call->vector.type;
    if (!call->vector.bytes)
        return true;
    int64_t bytes = LAID_OUT * stretch_room(type);
    if (!call->kernel)
        bytes += 2 * measure(type).bytes;
    return cs_buffer_reserve(&call->workspace->folding, bytes);
}

static bool usable_as_it_is(const cs_type *type, const char *packed)
{
    return (type->flags & CS_TYPE_DENSE) && type->true_lower == 0 &&
           (uintptr_t)packed % alignof(max_align_t) == 0;
}

/* The library shows the program's function its own layout and handle. */
void cs_combine_in_library(const cs_call *call, char *out, const char *left, const char *right, int64_t bytes)
{
    const cs_type *type = call->vector.type;
    MPI_Op op = call->arguments->op;
    const int64_t count = bytes / type->size;
    if (usable_as_it_is(type, left) && usable_as_it_is(type, out)) {
        if (out != right)
            cs_copy(out, right, bytes);
        PMPI_Reduce_local(left, out, (int)count, type->handle, op);
        return;
    }
    const layout_room span = measure(type);
    char *base = cs_address(room(call, LAID_OUT), -span.low);
    for (int64_t done = 0; done < count; done += span.batch) {
        const int64_t batch = cs_min(span.batch, count - done), at = done * type->size;
        const cs_block in = {base, type, batch, batch * type->size};
        const cs_block inout = {cs_address(base, span.bytes), type, batch, in.bytes};
        cs_unpack(&in, 0, in.bytes, left + at);
        cs_unpack(&inout, 0, in.bytes, right + at);
        PMPI_Reduce_local(in.base, inout.base, (int)batch, type->handle, op);
        cs_pack(&inout, 0, in.bytes, out + at);
    }
}

cs_fold cs_fold_begin(const cs_call *call, int64_t offset, int64_t bytes, bool sent)
{
    const cs_team *team = call->channel->team;
    const cs_block *result = call->receive.blocks;
    char *aside = room(call, PARTIAL);
    cs_fold fold = {call, result, offset, bytes, team->remote.size, NULL, aside, aside};
    if (!cs_block_is_dense(result) || (call->in_place && !sent))
        return fold;
    /* In place, this rank's own operand lies `shift` bytes after its result, and must be read first. */
    const int64_t shift =
        call->in_place ? cs_flow_block(&call->send, team->member)->base - result->base : bytes;
    if (shift >= bytes)
        fold.other_out = cs_block_at(result, offset);
    if (shift >= bytes || (shift == 0 && call->kernel))
        fold.last_out = cs_block_at(result, offset);
    return fold;
}

static const char *own_operand(const cs_fold *fold)
{
    const cs_block *own = cs_flow_block(&fold->call->send, fold->call->channel->team->member);
    return cs_packed(own, fold->offset, fold->bytes, room(fold->call, OWN_OPERAND));
}

void cs_fold_add(cs_fold *fold, const char *operand)
{
    if (!operand)
        operand = own_operand(fold);
    char *out = --fold->awaited ? fold->other_out : fold->last_out;
    if (!fold->partial) {
        fold->partial = operand;
        return;
    }
    cs_combine(fold->call, out, operand, fold->partial, fold->bytes);
    fold->partial = out;
}

void cs_fold_end(const cs_fold *fold)
{
    if (!cs_block_is_dense(fold->result) || fold->partial != cs_block_at(fold->result, fold->offset))
        cs_unpack(fold->result, fold->offset, fold->bytes, fold->partial);
}
