/* A hold: the payloads that a cell's leader carries through an opening exchange between cells.
 *
 * They are records, each from one member to one cell, of which the exchange reads only the label. A record
 * takes the way that the envelopes take, so it needs no message of its own. Nothing here calls MPI.
 */
#ifndef CS_TRANSPORT_AGGREGATION_H
#define CS_TRANSPORT_AGGREGATION_H

#include <string.h>

#include "base/number.h"

enum { CS_AGGREGATION_BYTES = 256 * CS_KIB };

/* The start of a record. Records lie end to end, unaligned. */
typedef struct {
    int32_t source; /* a member */
    int32_t node_group;
    int32_t bytes; /* with the label */
} cs_bundle_head;

static inline cs_bundle_head cs_bundle_head_of(const char *bundle)
{
    cs_bundle_head head;
    memcpy(&head, bundle, sizeof head);
    return head;
}

typedef struct {
    char *bundles, *spare;
    int64_t bytes;                                           /* of records */
    char rooms[2][2 * CS_AGGREGATION_BYTES + CS_CACHE_LINE]; /* the largest letter fits behind the records */
} cs_aggregation;

void cs_aggregation_empty(cs_aggregation *buffer);

/* Drops records that do not fit. That takes members that are in different calls, whose payloads nobody reads.
 */
void cs_aggregation_add(cs_aggregation *buffer, const char *bundles, int64_t bytes);

/* The same for records that were written right behind those in the hold. */
void cs_aggregation_extend(cs_aggregation *buffer, int64_t bytes);

/* Takes out the records that leave `cell` in this round of recursive doubling, and returns their bytes. They
 * lie at hold->spare until the next split. */
int64_t cs_aggregation_split(cs_aggregation *buffer, int node_groups, int round, int node_group);

/* The largest block that every member may send to every other without overfilling a hold, where a record
 * takes `overhead` more bytes for each seat of its cell. Not above 0 where there is none. */
int64_t cs_aggregation_block_limit(int members, int node_groups, int max_ppn, int64_t overhead);

#endif
