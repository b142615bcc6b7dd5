#include "coll/common/in_flight.h"

#include "base/real.h"

void cs_in_flight_open(cs_in_flight *window, const cs_call *call, cs_direction direction, int64_t width,
                       int64_t piece_bytes)
{
    const int64_t stride = cs_round_up(piece_bytes, CS_CACHE_LINE);
    const int64_t half = cs_max(CS_STAGING_BYTES, 2 * stride);
    window->channel = call->channel;
    window->staging = cs_staging(call) + (direction == CS_SENDING ? 0 : half);
    window->stride = stride;
    window->width = (int)(stride ? cs_min(width, half / stride - 1) : width);
    window->places = window->width + 1;
    window->posted = window->completed = 0;
}

static cs_piece *next_piece(cs_in_flight *window, int64_t offset, int64_t bytes)
{
    const int64_t index = window->posted++ % window->places;
    cs_piece *piece = &window->pieces[index];
    *piece = (cs_piece){.place = window->staging + index * window->stride, .offset = offset, .bytes = bytes};
    return piece;
}

void cs_in_flight_send(cs_in_flight *window, int member, const cs_block *block, int64_t offset, int64_t bytes,
                       bool copy)
{
    cs_piece *piece = next_piece(window, offset, bytes);
    if (copy || !cs_block_is_dense(block))
        cs_pack(block, offset, bytes, piece->place);
    else
        piece->place = cs_block_at(block, offset);
    cs_message_send(window->channel, member, piece->place, bytes, &piece->request);
}

void cs_in_flight_receive(cs_in_flight *window, int member, const cs_block *block, int64_t offset,
                          int64_t bytes)
{
    cs_piece *piece = next_piece(window, offset, bytes);
    if (block && cs_block_is_dense(block))
        piece->place = cs_block_at(block, offset);
    else
        piece->block = block;
    cs_message_receive(window->channel, member, piece->place, bytes, &piece->request);
}

const char *cs_in_flight_complete(cs_in_flight *window)
{
    if (cs_in_flight_is_empty(window))
        return NULL;
    cs_piece *piece = &window->pieces[window->completed % window->places];
    int done;
    cs_real.Test(&piece->request, &done, MPI_STATUS_IGNORE);
    if (!done)
        return NULL;
    if (piece->block)
        cs_unpack(piece->block, piece->offset, piece->bytes, piece->place);
    window->completed++;
    return piece->place;
}
