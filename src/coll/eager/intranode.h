/* The eager protocol within a node group: small payloads are copied into the mailboxes before the call header
 * is posted, so that a small checked call costs one exchange. */
#ifndef CS_COLL_EAGER_INTRANODE_H
#define CS_COLL_EAGER_INTRANODE_H

#include "call/call.h"

/* Whether all that this rank sends fits the mailboxes. */
bool cs_eager_fits(const cs_call *call);

/* Before the agreement of a call that fits, on an intranode channel: packs the blocks for all others. */
void cs_eager_copy_in(cs_call *call);

/* Collective. After the verdict, where every member's blocks were eager: unpacks or reduces them. */
void cs_eager_copy_out(const cs_call *call);

#endif
