/* The opening exchange between cells. Members hand their envelopes to their cell's leader over the desks, the
 * leaders add them up by recursive doubling, and each shows the total on its own tray. Before a channel is
 * attached, every member is a cell.
 *
 * A rank writes only to its own desk, and no letter stays in its memory, so any rank may give up at any wait.
 */
#ifndef CS_TRANSPORT_INTERNODE_H
#define CS_TRANSPORT_INTERNODE_H

#include "transport/agreement.h"

/* As cs_agreement_collect. Records may lie on the rank's next tray, line->ridden bytes of them with the one
 * for its own cell first, or in line->hold. Unless the total says CS_NOT_EAGER, each leader's hold then has
 * the records that other cells sent to its own. */
bool cs_relay_exchange(cs_channel *channel, const cs_header *own, const cs_slot_line *line, cs_header *agreed,
                       cs_watchdog *watchdog);

/* The record that a member of this rank's cell left for that cell in the last exchange, or NULL. */
const char *cs_relay_local_bundle(const cs_channel *channel, int member);

#endif
