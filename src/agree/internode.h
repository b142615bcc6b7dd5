/* The agreement between node groups: recursive doubling among their leaders. Before a channel is attached,
 * every member is a leader, and the messages are control messages. */
#ifndef CS_AGREE_INTERNODE_H
#define CS_AGREE_INTERNODE_H

#include "agree/state.h"

/* For a leader. Turns its group's *sum into the channel's. False where the watchdog gave up. */
bool cs_internode_exchange(const cs_channel *channel, const cs_agreement *agreement, cs_header *sum,
                           cs_watchdog *watchdog);

#endif
