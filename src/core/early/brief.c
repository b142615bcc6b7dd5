#include "core/early/brief.h"

#include "call/describe.h"
#include "check/checksum.h"
#include "core/call_state.h"

void cs_brief_call_expand(const cs_brief_call *brief, cs_kept_call *kept, cs_communicator *communicator)
{
    const cs_arguments arguments = {
        .kind = (cs_kind)brief->kind,
        .root = brief->root,
        .op = brief->op,
        .send.buffer = brief->send_buffer,
        .receive = {.buffer = brief->receive_buffer, .type = MPI_DATATYPE_NULL, .count = brief->count},
        .is_large = brief->is_large};
    cs_block blocks[CS_SCRATCH_PER_MEMBER / sizeof(cs_block) + 1];
    cs_call call = {.scratch = &(cs_buffer){blocks, sizeof blocks}};
    cs_call_init(&call, communicator, &arguments, NULL);
    cs_describe_as(&call, brief->type);
    cs_checksum(&call);
    call.own.flags = brief->flags;
    cs_call_keep(&kept->call, &kept->arguments, &kept->blocks, &call);
}
