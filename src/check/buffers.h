/* The rules on where a rank's own blocks lie: wrapped displacements, overlapping receives and aliased
 * buffers. */
#ifndef CS_CHECK_BUFFERS_H
#define CS_CHECK_BUFFERS_H

#include "call/call.h"

void cs_check_buffers_closely(cs_call *call);

/* Local, for a described call. Leaves what it finds in call->fault, or call->unchecked. */
static inline void cs_check_buffers(cs_call *call)
{
    const cs_flow *send = &call->send, *receive = &call->receive;
    const bool apart = call->in_place || !send->bytes || !receive->bytes || send->high <= receive->low ||
                       receive->high <= send->low;
    if (!apart || !receive->ordered || !send->ordered)
        cs_check_buffers_closely(call);
}

#endif
