/* The first step: from a call's arguments to its description. */
#ifndef CS_CALL_DESCRIBE_H
#define CS_CALL_DESCRIBE_H

#include "call/call.h"

/* A call's scratch holds two lists of blocks, and has to spare at least a third's worth, or enough for
 * a copy of all the call's arrays. */
enum { CS_SCRATCH_PER_MEMBER = 3 * sizeof(cs_block) CS_IF_LARGE_COUNTS(+2 * sizeof(MPI_Count)) };

static inline void *cs_describe_spare_scratch(const cs_call *call)
{
    return (cs_block *)call->scratch->start + 2 * (ptrdiff_t)call->list_length;
}

/* Whether the scratch of such a call grows with the team. */
bool cs_describe_lists_all(const cs_team *team, const cs_arguments *arguments);

/* Local. Needs the members of `call` above its description, and sets the rest but for `agreed`. Of `own` it
 * sets `flags` and `largest`. What makes a description impossible is left in `fault` or in those flags. */
void cs_describe(cs_call *call);

/* The same with no whole flow. */
void cs_describe_in_lists(cs_call *call);

/* And with opaque types (datatype/opaque.h), which join that list. */
void cs_describe_with(cs_call *call, struct cs_opaque_type **opaque_types);

/* And for a call that has returned, with the one type that it passed. */
void cs_describe_as(cs_call *call, const cs_type *only_type);

/* Collective. On an intercommunicator a reduction's vector is partitioned by the other group's counts, which
 * its arguments do not hold: learns them, and describes `send` again. For a call that all ranks have agreed
 * on. */
void cs_describe_remote_parts(cs_call *call);

/* Votes on whether a reduction's operands may change places. A cached call cannot keep this vote: the handle
 * of an operation that was freed may come back as another's. */
void cs_describe_commutativity(cs_call *call);

#endif
