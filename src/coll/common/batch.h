/* Every node group sends every node group one message, and the work is spread over its members.
 *
 * Rounds run in batches; a turn is a round's index in its batch. For each turn, every member packs a part for
 * the partner group into its FIFO. The turn's proxy merges the parts, sends them, and receives the partner's
 * message into its own FIFO for the whole group. A member takes that message only after it has packed its
 * part.
 */
#ifndef CS_COLL_COMMON_BATCH_H
#define CS_COLL_COMMON_BATCH_H

#include "coll/algorithm.h"

typedef struct cs_batch_ops {
    const cs_call *call;
    /* The most bytes in a member's part, in a message from this node group, and in one to it. */
    int64_t part_bytes, outgoing_bytes, incoming_bytes;
    /* Both return the bytes that `to` then holds. */
    int64_t (*pack)(const struct cs_batch_ops *ops, int node_group, char *to);
    int64_t (*merge)(const struct cs_batch_ops *ops, char *to, int64_t held, const char *part, int64_t bytes);
    void (*take)(struct cs_batch_ops *ops, const char *message, int64_t bytes);
} cs_batch_ops;

/* For several members. Uses the first CS_STAGING_BYTES of the staging buffer. */
void cs_batches_run(cs_batch_ops *ops);

/* The most bytes for one rank that let a batch fit every FIFO, where a part has `overhead` more bytes, and a
 * message is as large as `parts` of them. Not above 0 where there is none. */
int64_t cs_batch_rank_limit(const cs_case *given, int64_t overhead, int parts);

/* The model's cost of all batches' latencies and handshakes. */
double cs_batch_overhead(const cs_case *given);

#endif
