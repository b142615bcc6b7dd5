/* Turns one side of a call's arguments into blocks, reading only what the standard says is significant. */
#ifndef CS_CALL_FLOW_H
#define CS_CALL_FLOW_H

#include "call/call.h"

/* Fills flow->blocks with the side's blocks for `peers`, or where the call's lists are too short, with one
 * that holds them all. False where an argument is invalid, which is then the call's fault, or a type cannot
 * be decoded. */
bool cs_flow_describe(cs_call *call, cs_flow *flow, const cs_side *side, cs_group peers);

/* Records why cs_type_find gave no type for an argument. Returns false. */
bool cs_refuse_type(cs_call *call, cs_type_status status, MPI_Datatype handle, const char *argument,
                    int index);

/* The bounds of a block that is not empty. */
static inline intptr_t cs_block_low(const cs_block *block)
{
    return (intptr_t)cs_address(block->base, block->type->true_lower +
                                                 cs_min(0, (block->count - 1) * block->type->extent));
}

static inline intptr_t cs_block_high(const cs_block *block)
{
    const cs_type *type = block->type;
    return (intptr_t)cs_address(block->base, type->true_lower + type->true_extent +
                                                 cs_max(0, (block->count - 1) * type->extent));
}

#endif
