/* A queue of messages in flight, which complete first in, first out. Each has a bounce buffer, which a dense
 * piece of a block does without. */
#ifndef CS_TRANSPORT_P2P_IN_FLIGHT_H
#define CS_TRANSPORT_P2P_IN_FLIGHT_H

#include "datatype/block.h"
#include "transport/p2p/p2p.h"

enum { CS_MOST_IN_FLIGHT = 64 };

typedef struct {
    MPI_Request request, reply; /* the second is null where none is expected */
    char *place;                /* where the message is, packed */
    const cs_block *block;      /* to unpack into on arrival, or NULL */
    int64_t offset, bytes;
} cs_piece;

typedef struct {
    const cs_channel *channel;
    char *buffers;
    int64_t stride;
    int width;
    int64_t posted, completed;
    cs_piece pieces[CS_MOST_IN_FLIGHT + 1];
} cs_in_flight;

/* For `width` messages at once. `buffers` holds one more than that, at `stride`. */
void cs_in_flight_open(cs_in_flight *queue, const cs_channel *channel, char *buffers, int64_t stride,
                       int width);

static inline bool cs_in_flight_has_space(const cs_in_flight *queue)
{
    return queue->posted - queue->completed < queue->width;
}

static inline bool cs_in_flight_is_empty(const cs_in_flight *queue)
{
    return queue->posted == queue->completed;
}

/* The bounce buffer of the next message. */
static inline char *cs_in_flight_buffer(const cs_in_flight *queue)
{
    return queue->buffers + queue->posted % (queue->width + 1) * queue->stride;
}

/* A message in that buffer, which the caller starts. */
cs_piece *cs_in_flight_add(cs_in_flight *queue);

/* The queue must have space, and bytes > 0. With `copy`, the block may change as soon as this returns. */
void cs_in_flight_send(cs_in_flight *queue, int member, const cs_block *block, int64_t offset, int64_t bytes,
                       bool copy);

/* With no block, the piece stays packed in its bounce buffer. */
void cs_in_flight_receive(cs_in_flight *queue, int member, const cs_block *block, int64_t offset,
                          int64_t bytes);

/* Tests the oldest message. If complete, unpacks it and returns its bytes, valid until the next completes. */
char *cs_in_flight_complete(cs_in_flight *queue);

#endif
