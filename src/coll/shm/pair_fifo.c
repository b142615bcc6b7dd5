#include "coll/shm/pair_fifo.h"

/* A shorter piece does not hide its handshake. After a lap each rank has read its own slots last, so that the
 * next call finds them in its cache. */
enum { SHORT_PIECE = 8 * CS_KIB, LAP = 2 * CS_PAIR_SLOTS };

/* The slots that a rank reads and writes at a time, and the data beside them, stay in its core's own cache.
 */
int64_t cs_slot_bytes(int64_t parameter)
{
    enum { SLOTS_IN_CACHE = 8, USUAL_CACHE_BYTES = 512 * CS_KIB };
    const int64_t cache = cs_world.core_cache_bytes ? cs_world.core_cache_bytes : USUAL_CACHE_BYTES;
    const int64_t wanted = parameter ? parameter : cache / SLOTS_IN_CACHE;
    return cs_round_up(cs_min(CS_MOST_SLOT_BYTES, cs_max(SHORT_PIECE, wanted)), CS_CACHE_LINE);
}

int64_t cs_pair_piece(int64_t largest, int64_t limit)
{
    const int64_t pieces = cs_round_up(cs_divide_up(largest, limit), LAP);
    const int64_t shortest = cs_min(largest, SHORT_PIECE);
    return cs_min(limit, cs_round_up(cs_max(shortest, cs_divide_up(largest, pieces)), CS_CACHE_LINE));
}

static void write_piece(const cs_call *call, int peer, int64_t offset, int64_t piece_bytes, cs_slot_ref slot,
                        bool is_cached)
{
    const cs_block *block = cs_flow_block(&call->send, peer);
    const int64_t bytes = cs_min(piece_bytes, block->bytes - offset);
    if (is_cached)
        cs_pack(block, offset, bytes, slot.data);
    else
        cs_copy_in(call->workspace, block, offset, bytes, slot.data);
    cs_fifo_set_stamp(slot.fifo, slot.index, cs_fifo_stamp(call->channel, peer));
}

void cs_pair_send(const cs_call *call, int peer, int64_t piece, int64_t piece_bytes, cs_slot_ref slot)
{
    bool *is_cached = &call->workspace->read_last[slot.index];
    write_piece(call, peer, piece * piece_bytes, piece_bytes, slot, *is_cached);
    *is_cached = false;
}

void cs_pair_reply(const cs_call *call, int peer, int64_t piece, int64_t piece_bytes, cs_slot_ref slot)
{
    if (piece + CS_PAIR_SLOTS < cs_pair_pieces(cs_flow_block(&call->send, peer), piece_bytes)) {
        write_piece(call, peer, (piece + CS_PAIR_SLOTS) * piece_bytes, piece_bytes, slot, true);
        return;
    }
    if (slot.fifo == cs_segment_at(call->workspace->fifo))
        call->workspace->read_last[slot.index] = true;
    cs_fifo_set_stamp(slot.fifo, slot.index, 0);
}
