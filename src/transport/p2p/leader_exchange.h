/* The courier carries the letters of an attached channel's opening exchanges. Unlike the mail it expects
 * them, so they cost no more than the library's own messages.
 *
 * They have a tag of their own, and end with their channel and serial number: one that was sent to a rank
 * that never came, and has since given its tags to another channel, is told apart and dropped.
 */
#ifndef CS_TRANSPORT_P2P_LEADER_EXCHANGE_H
#define CS_TRANSPORT_P2P_LEADER_EXCHANGE_H

#include "transport/agreement.h"

typedef struct {
    uint64_t channel, serial;
    cs_header header;
} cs_trailer;

/* The most that a letter holds. */
enum { CS_LETTER_BYTES = CS_AGGREGATION_BYTES + sizeof(cs_trailer) };

/* One round's errand. A member of -1 is nobody. */
typedef struct {
    uint64_t serial;
    int to, from;
    cs_header header;    /* what leaves, and then what came */
    const char *leaving; /* records */
    int64_t leaving_bytes;
    char *coming; /* room for CS_LETTER_BYTES */
    int64_t coming_bytes;
} cs_errand;

/* Sends and receives at once. False where the watch gave up; the library then needs none of the errand's
 * memory any more. */
bool cs_courier_run(const cs_channel *channel, cs_errand *errand, cs_watchdog *watchdog);

#endif
