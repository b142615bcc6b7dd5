/* Waves: every cell sends every cell one message, and the work is spread over its members.
 *
 * For each turn of a wave, every member packs a part for the partner cell into its ring. The turn's agent
 * merges the parts, sends them, receives the partner's message into its own ring, and shows it to the whole
 * cell. A member takes a partner's message only after it has packed its part for that partner.
 */
#ifndef CS_COLL_COMMON_BATCH_H
#define CS_COLL_COMMON_BATCH_H

#include "coll/algorithm.h"

typedef struct cs_batch_ops {
    const cs_call *call;
    /* The most bytes in a member's part, in a message from this cell, and in one to it. */
    int64_t part_bytes, leaving_bytes, coming_bytes;
    /* Both return the bytes that `to` then holds. */
    int64_t (*pack)(const struct cs_batch_ops *ops, int node_group, char *to);
    int64_t (*merge)(const struct cs_batch_ops *ops, char *to, int64_t held, const char *part, int64_t bytes);
    void (*take)(struct cs_batch_ops *ops, const char *message, int64_t bytes);
} cs_batch_ops;

/* For several members. Uses the first CS_STAGING_BYTES of the staging buffer. */
void cs_batches_run(cs_batch_ops *ops);

/* The most bytes for a seat that let a wave fit every ring, where a part has `label` more bytes, and a
 * message is as large as `parts` of them. Not above 0 where there is none. */
int64_t cs_batch_rank_limit(const cs_case *given, int64_t head, int parts);

/* The model's cost of all waves' latencies and handshakes. */
double cs_batch_overhead(const cs_case *given);

#endif
