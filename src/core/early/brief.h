/* A brief call: all that is needed to describe a correct Bcast or Reduce again after its return. Writing it
 * takes one cache line, where a kept call takes a dozen. */
#ifndef CS_CORE_EARLY_BRIEF_H
#define CS_CORE_EARLY_BRIEF_H

#include "call/kept.h"
#include "core/handles/registry.h"
#include "datatype/type.h"

typedef struct {
    const cs_type *type; /* NULL: there is no call */
    const void *send_buffer, *receive_buffer;
    MPI_Op op;
    int64_t count;
    int root;
    uint32_t flags; /* of its header */
    uint16_t kind;
    bool is_large, holds_type;
} cs_brief_call;

/* Sets an empty *brief and retains the type, unless the call has no such form. Returns whether it has. */
static inline bool cs_brief_call_keep(cs_brief_call *brief, const cs_call *call)
{
    const cs_arguments *given = call->arguments;
    const cs_flow *flow = call->send.bytes ? &call->send : &call->receive;
    if ((call->shape->family != CS_BROADCAST && call->shape->family != CS_REDUCE) || !flow->bytes ||
        call->fault.severity || call->unchecked)
        return false;
    *brief = (cs_brief_call){flow->blocks->type,    given->send.buffer,
                             given->receive.buffer, given->op,
                             given->receive.count,  given->root,
                             call->own.flags,       (uint16_t)given->kind,
                             cs_is_large(given),    call->derived_types.count > 0};
    if (brief->holds_type)
        cs_type_keep(brief->type);
    return true;
}

static inline void cs_brief_call_clear(cs_brief_call *brief)
{
    if (brief->type && brief->holds_type)
        cs_type_release(brief->type);
    brief->type = NULL;
}

/* Sets *kept as cs_call_keep would have, but for the call's site and sequence number. */
void cs_brief_call_expand(const cs_brief_call *brief, cs_kept_call *kept, cs_communicator *communicator);

#endif
