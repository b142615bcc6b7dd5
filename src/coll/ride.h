/* Riding: small payloads lie on the desks before the envelope is posted, so that a small checked call costs
 * one exchange. */
#ifndef CS_COLL_RIDE_H
#define CS_COLL_RIDE_H

#include "call/call.h"

/* Whether all that this rank sends has room on the desks. */
bool cs_ride_fits(const cs_call *call);

/* Before the opening of a call that fits, on a channel with desks: packs the blocks for all other members. */
void cs_ride_load(cs_call *call);

/* Collective. After the verdict, where every member's blocks rode: unpacks or folds them. */
void cs_ride_unload(const cs_call *call);

#endif
