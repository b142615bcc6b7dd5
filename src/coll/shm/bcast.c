#include "coll/shm/bcast.h"

#include "coll/common/copy_out.h"
#include "coll/shm/pair_fifo.h"

enum { SLOTS = 4 };

static cs_multicast open_multicast(const cs_call *call, int64_t largest, int64_t slot_bytes)
{
    return cs_multicast_open(call->channel, call->workspace,
                             (cs_geometry){cs_pair_piece(largest, slot_bytes), SLOTS});
}

cs_multicast cs_shm_bcast_open(const cs_call *call, int64_t largest)
{
    return open_multicast(call, largest, cs_slot_bytes(0));
}

void cs_shm_bcast_send(const cs_multicast *multicast, int64_t *piece, const cs_block *block, int64_t offset,
                       int64_t bytes, int readers)
{
    for (int64_t done = 0, most = multicast->geometry.bytes; done < bytes; done += most, ++*piece) {
        cs_copy_in(multicast->workspace, block, offset + done, cs_min(most, bytes - done),
                   cs_multicast_claim(multicast, *piece));
        cs_multicast_publish(multicast, *piece, readers);
    }
}

void cs_shm_bcast_receive(const cs_call *call, const cs_multicast *multicast, int64_t *piece, int writer,
                          const cs_block *block, int64_t offset, int64_t bytes)
{
    for (int64_t done = 0, most = multicast->geometry.bytes; done < bytes; done += most, ++*piece) {
        cs_copy_out(call, block, offset + done, cs_min(most, bytes - done),
                    cs_multicast_acquire(multicast, writer, *piece));
        cs_multicast_release(multicast, writer, *piece);
    }
}

void cs_shm_bcast(const cs_call *call, const cs_block *block, int root)
{
    const int readers = call->channel->node_group.size - 1;
    if (!readers)
        return;
    const cs_multicast multicast = cs_shm_bcast_open(call, block->bytes);
    int64_t piece = 0;
    if (root == call->channel->team->member)
        cs_shm_bcast_send(&multicast, &piece, block, 0, block->bytes, readers);
    else
        cs_shm_bcast_receive(call, &multicast, &piece, root, block, 0, block->bytes);
}

static void send_piece(const cs_call *call, const cs_multicast *multicast, int64_t piece)
{
    const cs_team *team = call->channel->team;
    const int64_t most = multicast->geometry.bytes, offset = piece * most;
    cs_shm_bcast_send(multicast, &piece, call->send.blocks, offset, cs_min(most, call->send.bytes - offset),
                      team->remote.size - !cs_team_is_inter(team));
}

/* Each rank starts with another writer, so that they do not all wait for one. */
static void receive_pieces(const cs_call *call, const cs_multicast *multicast, int64_t step)
{
    const cs_flow *receive = &call->receive;
    const int self = call->channel->team->member;
    const int64_t most = multicast->geometry.bytes, offset = step * most;
    for (int turn = 0; turn < receive->count; turn++) {
        const int index = (self + turn) % receive->count, writer = receive->peers.first + index;
        const cs_block *block = &receive->blocks[index];
        int64_t piece = step;
        if (writer != self)
            cs_shm_bcast_receive(call, multicast, &piece, writer, block, offset,
                                 cs_min(most, block->bytes - offset));
        else if (offset < block->bytes)
            cs_copy_own_block(call, offset, most);
    }
}

void cs_shm_bcast_all(const cs_call *call, int64_t slot_bytes)
{
    const cs_multicast multicast = open_multicast(call, call->agreed.largest, slot_bytes);
    send_piece(call, &multicast, 0);
    for (int64_t step = 0; step * multicast.geometry.bytes < call->agreed.largest; step++) {
        send_piece(call, &multicast, step + 1);
        if (call->receive.bytes)
            receive_pieces(call, &multicast, step);
    }
}
