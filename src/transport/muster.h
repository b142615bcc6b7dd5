/* A muster: the members of a communicator try to come together, although some may never come. */
#ifndef CS_TRANSPORT_MUSTER_H
#define CS_TRANSPORT_MUSTER_H

#include "transport/channel.h"

/* For call `sequence`. True on all members where they come within `seconds` of each other. Otherwise false on
 * each that comes. */
bool cs_muster(const cs_channel *channel, uint64_t sequence, double seconds);

#endif
