/* The staging buffer, which holds the packed messages of the algorithms between nodes. */
#ifndef CS_COLL_COMMON_STAGING_H
#define CS_COLL_COMMON_STAGING_H

#include "call/call.h"
#include "transport/p2p/in_flight.h"

enum {
    CS_MESSAGE_BYTES = 256 * CS_KIB,
    CS_STAGING_BYTES = 4 * CS_MIB, /* for each direction */
};

/* The `prepare` of every algorithm that uses messages. The staging buffer then holds 2 x CS_STAGING_BYTES,
 * and at least four elements of a reduction. */
void cs_staging_prepare(cs_call *call);

static inline char *cs_staging(const cs_call *call)
{
    return cs_workspace_messages(call->workspace);
}

typedef enum { CS_SENDING, CS_RECEIVING } cs_direction;

/* Opens a queue of up to `width` messages. `piece_bytes` is the size of each bounce buffer, and may be 0. */
void cs_staging_queue(cs_in_flight *queue, const cs_call *call, cs_direction direction, int64_t width,
                      int64_t piece_bytes);

#endif
