#include "transport/hold.h"

#include "transport/schedule.h"

void cs_hold_empty(cs_hold *hold)
{
    hold->records = hold->rooms[0];
    hold->spare = hold->rooms[1];
    hold->bytes = 0;
}

void cs_hold_add(cs_hold *hold, const char *records, int64_t bytes)
{
    if (bytes > CS_HOLD_BYTES - hold->bytes)
        return;
    memcpy(hold->records + hold->bytes, records, (size_t)bytes);
    hold->bytes += bytes;
}

void cs_hold_extend(cs_hold *hold, int64_t bytes)
{
    if (bytes <= CS_HOLD_BYTES - hold->bytes)
        hold->bytes += bytes;
}

/* Those that stay change rooms, so that where all leave, none is copied. */
int64_t cs_hold_split(cs_hold *hold, int cells, int round, int cell)
{
    char *room = hold->records;
    const int64_t held = hold->bytes;
    hold->records = hold->spare;
    hold->spare = room;
    hold->bytes = 0;
    int64_t leaving = 0;
    for (int64_t at = 0; at < held;) {
        const cs_label label = cs_label_of(room + at);
        if (cs_doubling_passes_on(cells, round, cell, label.cell)) {
            if (leaving != at)
                memmove(room + leaving, room + at, (size_t)label.bytes);
            leaving += label.bytes;
        } else {
            cs_hold_add(hold, room + at, label.bytes);
        }
        at += label.bytes;
    }
    return leaving;
}

/* After k rounds a leader holds what 2^k corners of the hypercube send to core / 2^k of them. A corner is one
 * cell, or two where it has a guest. */
int64_t cs_hold_block_limit(int members, int cells, int widest, int64_t overhead)
{
    const int64_t core = 1 << cs_doubling_levels(cells), cells_in_corner = core == cells ? 1 : 2;
    const int64_t corner = cs_min(members, cells_in_corner * widest);
    const int64_t records = core * corner * cells_in_corner;
    const int64_t pairs = cs_min(core * corner * corner, (int64_t)members * members);
    return (CS_HOLD_BYTES - records * (int64_t)sizeof(cs_label)) / pairs - overhead;
}
