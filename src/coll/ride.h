/* Riding: small payloads lie on the tray behind the envelope, so that a small checked call costs one
 * exchange. */
#ifndef CS_COLL_RIDE_H
#define CS_COLL_RIDE_H

#include "call/call.h"

bool cs_ride_fits(const cs_call *call);

/* Before the opening of a call that fits: packs the blocks for all other members onto the next tray, or
 * for the relay. */
void cs_ride_load(cs_call *call);

/* After the verdict, where every member's blocks rode: unpacks or folds them. */
void cs_ride_unload(const cs_call *call);

#endif
