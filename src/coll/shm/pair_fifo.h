/* How two ranks pass the pieces of their blocks through their FIFOs.
 *
 * A store into a line that another core has read must first take the line back. So a rank that has read a
 * piece writes its own next piece into that same slot, as a reply, and the slot goes back and forth. Each of
 * the two starts CS_PAIR_SLOTS such slots in its own FIFO. A piece that answers none takes a free slot there
 * too.
 */
#ifndef CS_COLL_SHM_PAIR_FIFO_H
#define CS_COLL_SHM_PAIR_FIFO_H

#include "call/call.h"
#include "transport/shm/copy_in.h"

enum { CS_PAIR_SLOTS = 2, CS_MOST_SLOT_BYTES = CS_FIFO_BYTES / 4 };

#define CS_SLOT_PARAMETER                                                      \
    {                                                                          \
        "slot_bytes", 0, CS_MOST_SLOT_BYTES, 0,                                \
            "the most that a slot holds; 0 leaves it to the processor's cache" \
    }

/* The size of the longest piece, from that parameter. It is the same on all ranks of a node. */
int64_t cs_slot_bytes(int64_t parameter);

static inline int64_t cs_pair_pieces(const cs_block *block, int64_t piece_bytes)
{
    return cs_divide_up(block->bytes, piece_bytes);
}

/* `opposite` counts the pieces that go the other way. Piece n answers their piece n - CS_PAIR_SLOTS. */
static inline bool cs_pair_is_reply(int64_t piece, int64_t opposite)
{
    return piece >= CS_PAIR_SLOTS && piece - CS_PAIR_SLOTS < opposite;
}

/* Otherwise it lies in the sender's. */
static inline bool cs_pair_is_in_receivers_fifo(int64_t piece, int64_t opposite)
{
    return cs_pair_is_reply(piece, opposite) && piece / CS_PAIR_SLOTS % 2;
}

/* The size of a piece, up to `limit`, for blocks of up to `largest`. It and `limit` are whole cache lines. */
int64_t cs_pair_piece(int64_t largest, int64_t limit);

typedef struct {
    cs_fifo *fifo;
    int index;
    char *data;
} cs_slot_ref;

/* That slot of the FIFO that `owner` posted in the last agreement. */
static inline cs_slot_ref cs_pair_slot(const cs_channel *channel, int owner, cs_geometry geometry, int index)
{
    cs_fifo *fifo = cs_fifo_of(channel, owner);
    return (cs_slot_ref){fifo, index, cs_fifo_slot(fifo, geometry, index)};
}

/* Sends that piece of the block for `peer`, in a free slot of this rank's. */
void cs_pair_send(const cs_call *call, int peer, int64_t piece, int64_t piece_bytes, cs_slot_ref slot);

/* After reading that piece of the block from `peer`: replies in its slot, or frees it. */
void cs_pair_reply(const cs_call *call, int peer, int64_t piece, int64_t piece_bytes, cs_slot_ref slot);

#endif
