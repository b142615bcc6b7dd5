/* A FIFO message: bytes in one member's FIFO for others of its node group to read. Each reader has a head of
 * its own, which it frees when it is done. A node group of one uses private memory in the same way. */
#ifndef CS_TRANSPORT_SHM_FIFO_MESSAGE_H
#define CS_TRANSPORT_SHM_FIFO_MESSAGE_H

#include "transport/workspace.h"

typedef struct {
    int64_t bytes;
    alignas(max_align_t) char data[];
} cs_fifo_message;

/* A message takes at most this much more of a FIFO than its data. */
enum { CS_FIFO_MESSAGE_OVERHEAD = sizeof(cs_fifo_message) + CS_CACHE_LINE };

static inline int64_t cs_fifo_message_size(int64_t bytes)
{
    return cs_round_up((int64_t)sizeof(cs_fifo_message) + bytes, CS_CACHE_LINE);
}

static inline cs_fifo_message *cs_fifo_message_at(cs_fifo *fifo, int64_t offset)
{
    return (cs_fifo_message *)(fifo->data + offset);
}

/* This rank's FIFO, once all readers have left it, for messages that use its first `heads`. */
static inline cs_fifo *cs_fifo_begin_messages(const cs_channel *channel, cs_workspace *workspace, int heads)
{
    return channel->node_group.size > 1 ? cs_workspace_drain_fifo(workspace, heads)
                                        : workspace->private_fifo.start;
}

static inline void cs_fifo_publish(const cs_channel *channel, cs_fifo *fifo, int head, int reader)
{
    cs_fifo_set_stamp(fifo, head, cs_fifo_stamp(channel, channel->node_group.members[reader]));
}

/* Publishes one to every local rank, this rank's too, on the heads from `first_head` on. */
static inline void cs_fifo_publish_to_all(const cs_channel *channel, cs_fifo *fifo, int first_head)
{
    for (int local_rank = 0; local_rank < channel->node_group.size; local_rank++)
        cs_fifo_publish(channel, fifo, first_head + local_rank, local_rank);
}

/* The FIFO of the member with that local rank, once it has published for this rank a message on that head. */
static inline cs_fifo *cs_fifo_acquire(const cs_channel *channel, cs_workspace *workspace, int writer,
                                       int head)
{
    cs_fifo *fifo = channel->node_group.size > 1 ? cs_fifo_of(channel, channel->node_group.members[writer])
                                                 : workspace->private_fifo.start;
    cs_fifo_wait(fifo, head, cs_fifo_stamp(channel, channel->team->member));
    return fifo;
}

static inline void cs_fifo_release(cs_fifo *fifo, int head)
{
    cs_fifo_set_stamp(fifo, head, 0);
}

#endif
