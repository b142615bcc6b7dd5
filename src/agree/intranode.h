/* The agreement within a node group. A few ranks read each other's mailboxes. More go up and down a tree, as
 * in MPICH's release-gather, so that a call moves O(p) cache lines and not O(p^2).
 *
 * *sum starts as this rank's own header. Each function is false where the watchdog gave up.
 */
#ifndef CS_AGREE_INTRANODE_H
#define CS_AGREE_INTRANODE_H

#include "agree/state.h"

enum { CS_TREE_RADIX = 8 };

/* The whole agreement, for a channel of one node group. Every rank combines the payloads for itself. */
bool cs_intranode_read_all(const cs_channel *channel, const cs_agreement *agreement, cs_header *sum,
                           cs_watchdog *watchdog);

/* Adds the headers of this rank's subtree. The root is the leader. */
bool cs_intranode_gather(const cs_channel *channel, const cs_agreement *agreement, cs_header *sum,
                         cs_watchdog *watchdog);

/* Brings the leader's sum, and its result, to all. */
bool cs_intranode_release(const cs_channel *channel, const cs_agreement *agreement, cs_header *sum,
                          cs_watchdog *watchdog);

#endif
