#include "call/kept.h"

#include <string.h>

#include "base/memory.h"
#include "call/describe.h"
#include "call/device.h"
#include "datatype/opaque.h"

static inline void reserve(cs_buffer *buffer, int64_t bytes)
{
    if (bytes <= buffer->bytes)
        return;
    free(buffer->start);
    *buffer = (cs_buffer){cs_must_allocate((size_t)bytes), bytes};
}

static cs_block *copy_blocks(cs_flow *flow, cs_block *to)
{
    for (int index = 0; index < flow->count; index++)
        to[index] = flow->blocks[index];
    flow->blocks = to;
    return to + flow->count;
}

static void for_each_type(const cs_call *call, void (*apply)(const cs_type *type))
{
    const cs_flow *const flows[] = {&call->send, &call->receive};
    const cs_type *last = NULL;
    for (size_t flow = 0; flow < CS_LENGTH(flows) && call->derived_types.count; flow++) {
        for (int index = 0; index < flows[flow]->count; index++) {
            const cs_block *block = &flows[flow]->blocks[index];
            if (block->bytes && block->type != last && !(block->type->flags & CS_TYPE_PREDEFINED))
                apply(last = block->type);
        }
    }
}

void cs_call_retain_types(const cs_call *call)
{
    for_each_type(call, cs_type_keep);
}

void cs_call_release_types(const cs_call *call)
{
    for_each_type(call, cs_type_release);
}

void cs_call_keep(cs_call *kept, cs_arguments *arguments, cs_buffer *blocks, const cs_call *call)
{
    memcpy(kept, call, call->fault.severity ? sizeof *call : offsetof(cs_call, fault.argument));
    *arguments = *call->arguments;
    arguments->is_past = true;
    kept->arguments = arguments;
    kept->workspace = NULL;
    kept->scratch = NULL;
    reserve(blocks, (call->send.count + call->receive.count + 1) * (int64_t)sizeof(cs_block));
    copy_blocks(&kept->receive, copy_blocks(&kept->send, blocks->start));
    cs_call_retain_types(kept);
}

bool cs_call_needs_opaque_types(const cs_call *call)
{
    if (!call->described)
        return !(call->own.flags & CS_FAULT);
    return cs_device_runtime_seen && (cs_device_holds(&call->send) || cs_device_holds(&call->receive));
}

typedef struct {
    cs_kept_call kept;
    cs_opaque_type *types;
} opaque_call;

cs_kept_call *cs_call_make_opaque(const cs_call *call)
{
    opaque_call *made = cs_must_allocate(sizeof *made);
    *made = (opaque_call){.kept = {*call, *call->arguments}};
    cs_call *copy = &made->kept.call;
    reserve(&made->kept.blocks, call->channel->team->size * (int64_t)CS_SCRATCH_PER_MEMBER);
    copy->arguments = &made->kept.arguments;
    copy->scratch = &made->kept.blocks;
    cs_describe_with(copy, &made->types);
    return &made->kept;
}

void cs_opaque_call_free(cs_kept_call *opaque)
{
    cs_opaque_types_free(&((opaque_call *)opaque)->types);
    free(opaque->blocks.start);
    free(opaque);
}
