/* Riding: small payloads lie on the desks before the envelope is posted, so that a small checked call costs
 * one exchange. */
#ifndef CS_COLL_EAGER_INTRANODE_H
#define CS_COLL_EAGER_INTRANODE_H

#include "call/call.h"

/* Whether all that this rank sends has room on the desks. */
bool cs_eager_fits(const cs_call *call);

/* Before the opening of a call that fits, on a channel with desks: packs the blocks for all other members. */
void cs_eager_copy_in(cs_call *call);

/* Collective. After the verdict, where every member's blocks rode: unpacks or folds them. */
void cs_eager_copy_out(const cs_call *call);

#endif
