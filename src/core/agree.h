/* A call's opening exchanges, under a vigil. Both are collective, and false where the vigil gave up. */
#ifndef CS_CORE_AGREE_H
#define CS_CORE_AGREE_H

#include "check/vigil.h"

/* Meets the other members by letter, and attaches the channel if all can. */
bool cs_attach(const cs_call *call, cs_vigil *vigil);

/* Turns every member's call->own into call->agreed. */
bool cs_agree(cs_call *call, cs_vigil *vigil);

#endif
