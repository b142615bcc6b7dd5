/* How much each rank sends to each other, as a function that every rank can evaluate. */
#ifndef TESTS_RANDOM_TRAFFIC_H
#define TESTS_RANDOM_TRAFFIC_H

#include "model/dice.h"

/* What a node's leader stages at a time. */
enum { STAGING_BYTES = 4 << 20 };

typedef enum { EVEN, UNEVEN, SPARSE, SKEWED, SILENT_RANK, EMPTY, PATTERN_COUNT } pattern;

typedef struct {
    dice source;
    pattern shape;
    int grain;  /* in records. Every block is a multiple of it, and every type a divisor. */
    int grains; /* in a full block */
} traffic;

/* Blocks of records of `record_bytes`, for `peers` peers. They are all full where `even`, or all empty. */
traffic roll_traffic(dice *shared, int record_bytes, int peers, bool even);

/* The same for a call in which a rank has one block. Some sizes lie at the limits of those calls' paths, and
 * a few beyond `segment_bytes`, unless that is 0. */
traffic roll_one_block_traffic(dice *shared, int record_bytes, int peers, bool even, int segment_bytes);

/* The records in the block that is known by these two numbers, such as two world ranks. */
int traffic_records(const traffic *plan, int from, int to);

const char *traffic_name(const traffic *plan);

#endif
