/* A hold: the payloads that a cell's leader carries through an opening exchange between cells.
 *
 * They are records, each from one member to one cell, of which the exchange reads only the label. A record
 * takes the way that the envelopes take, so it needs no message of its own. Nothing here calls MPI.
 */
#ifndef CS_TRANSPORT_HOLD_H
#define CS_TRANSPORT_HOLD_H

#include <string.h>

#include "base/number.h"

enum { CS_HOLD_BYTES = 256 * CS_KIB };

/* The start of a record. Records lie end to end, unaligned. */
typedef struct {
    int32_t source; /* a member */
    int32_t cell;
    int32_t bytes; /* with the label */
} cs_label;

static inline cs_label cs_label_of(const char *record)
{
    cs_label label;
    memcpy(&label, record, sizeof label);
    return label;
}

typedef struct {
    char *records, *spare;
    int64_t bytes;                                    /* of records */
    char rooms[2][2 * CS_HOLD_BYTES + CS_CACHE_LINE]; /* the largest letter fits behind the records */
} cs_hold;

void cs_hold_empty(cs_hold *hold);

/* Drops records that do not fit. That takes members that are in different calls, whose payloads nobody reads.
 */
void cs_hold_add(cs_hold *hold, const char *records, int64_t bytes);

/* The same for records that were written right behind those in the hold. */
void cs_hold_extend(cs_hold *hold, int64_t bytes);

/* Takes out the records that leave `cell` in this round of recursive doubling, and returns their bytes. They
 * lie at hold->spare until the next split. */
int64_t cs_hold_split(cs_hold *hold, int cells, int round, int cell);

/* The largest block that every member may send to every other without overfilling a hold, where a record
 * takes `overhead` more bytes for each seat of its cell. Not above 0 where there is none. */
int64_t cs_hold_block_limit(int members, int cells, int widest, int64_t overhead);

#endif
