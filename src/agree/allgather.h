/* An allgather of a few bytes for collshim's own use, among members that are known to be on their way. On one
 * node it takes the place of one agreement, and each member reads the others' mailboxes. */
#ifndef CS_AGREE_ALLGATHER_H
#define CS_AGREE_ALLGATHER_H

#include "transport/channel.h"

/* Collective. `all` holds `bytes`, up to CS_SLOT_BYTES, from each member. */
void cs_agree_allgather(cs_channel *channel, const void *own, size_t bytes, void *all);

/* Its two steps on an intranode channel. The first never waits. Right after an agreement without a payload, a
 * member may leave out the second. What that returns stays until the rank's next agreement. */
void cs_allgather_post(cs_channel *channel, const void *own, size_t bytes);
const void *cs_allgather_wait(const cs_channel *channel, int member, size_t bytes);

#endif
