/* Riding: small payloads lie on the tray behind the envelope, so that a small checked call costs one
 * exchange. */
#ifndef CS_COLL_RIDE_H
#define CS_COLL_RIDE_H

#include "call/call.h"

/* Before the opening: packs the blocks for all other members onto the next tray. False where they do not fit.
 */
bool cs_ride_load(const cs_call *call);

/* After the verdict, where every member's blocks rode: unpacks or folds them. */
void cs_ride_unload(const cs_call *call);

#endif
