#include "transport/p2p/in_flight.h"

void cs_in_flight_open(cs_in_flight *queue, const cs_channel *channel, char *buffers, int64_t stride,
                       int width)
{
    queue->channel = channel;
    queue->buffers = buffers;
    queue->stride = stride;
    queue->width = width;
    queue->posted = queue->completed = 0;
}

cs_piece *cs_in_flight_add(cs_in_flight *queue)
{
    cs_piece *piece = &queue->pieces[queue->posted % (queue->width + 1)];
    *piece = (cs_piece){.reply = MPI_REQUEST_NULL, .place = cs_in_flight_buffer(queue)};
    queue->posted++;
    return piece;
}

void cs_in_flight_send(cs_in_flight *queue, int member, const cs_block *block, int64_t offset, int64_t bytes,
                       bool copy)
{
    cs_piece *piece = cs_in_flight_add(queue);
    if (copy || !cs_block_is_dense(block))
        cs_pack(block, offset, bytes, piece->place);
    else
        piece->place = cs_block_at(block, offset);
    cs_p2p_isend(queue->channel, CS_TAG_DATA, member, piece->place, bytes, &piece->request);
}

void cs_in_flight_receive(cs_in_flight *queue, int member, const cs_block *block, int64_t offset,
                          int64_t bytes)
{
    cs_piece *piece = cs_in_flight_add(queue);
    if (block && cs_block_is_dense(block))
        piece->place = cs_block_at(block, offset);
    else
        piece->block = block;
    piece->offset = offset;
    piece->bytes = bytes;
    cs_p2p_irecv(queue->channel, CS_TAG_DATA, member, piece->place, bytes, &piece->request);
}

char *cs_in_flight_complete(cs_in_flight *queue)
{
    cs_piece *piece = &queue->pieces[queue->completed % (queue->width + 1)];
    if (cs_in_flight_is_empty(queue) || !cs_p2p_test(&piece->request, MPI_STATUS_IGNORE) ||
        (piece->reply != MPI_REQUEST_NULL && !cs_p2p_test(&piece->reply, MPI_STATUS_IGNORE)))
        return NULL;
    if (piece->block)
        cs_unpack(piece->block, piece->offset, piece->bytes, piece->place);
    queue->completed++;
    return piece->place;
}
