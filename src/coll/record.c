#include "coll/record.h"

int64_t cs_record_pack(const cs_call *call, int cell, int64_t limit, char *to)
{
    const int self = call->channel->team->member;
    const cs_cell receivers = cs_roster_cell(&call->channel->roster, cell);
    const int64_t start = cs_record_room(receivers.size, 0);
    int64_t end = start;
    for (int seat = 0; seat < receivers.size; seat++) {
        const cs_block *block = cs_flow_block(&call->send, receivers.members[seat]);
        if (block->bytes && block->bytes <= limit && receivers.members[seat] != self) {
            cs_pack(block, 0, block->bytes, to + end);
            end += block->bytes;
        }
        cs_length_write(to + cs_record_room(seat, 0), end);
    }
    memcpy(to, &(cs_label){self, cell, (int32_t)end}, sizeof(cs_label));
    return end > start ? end : 0;
}

const char *cs_record_block(const cs_channel *channel, const char *record)
{
    const char *end = record + cs_record_room(channel->seat, 0);
    const int64_t start =
        channel->seat ? cs_length_read(end - CS_LENGTH_BYTES) : cs_record_room(channel->cell.size, 0);
    return cs_length_read(end) > start ? record + start : NULL;
}

void cs_records_unpack(const cs_call *call, const char *records, int64_t bytes)
{
    for (const char *record = records; record < records + bytes; record += cs_label_of(record).bytes) {
        const char *packed = cs_record_block(call->channel, record);
        const cs_block *block = cs_flow_block(&call->receive, cs_label_of(record).source);
        if (packed && block->bytes)
            cs_unpack(block, 0, block->bytes, packed);
    }
}
