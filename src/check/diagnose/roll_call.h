/* A roll call: the members of a communicator try to come together, although some may never come. */
#ifndef CS_CHECK_DIAGNOSE_ROLL_CALL_H
#define CS_CHECK_DIAGNOSE_ROLL_CALL_H

#include "transport/channel.h"

/* For call `sequence`. True on all members where they come within `seconds` of each other. Otherwise false on
 * each that comes. */
bool cs_roll_call(const cs_channel *channel, uint64_t sequence, double seconds);

#endif
