/* Builds a signature: a tree of sequences of basic types, in one array of words without pointers.
 *
 * Checksums. With x a primitive root modulo the prime 2^61 - 1, a signature of L bytes hashes to
 * H = sum of c(type) * x^(byte at which it starts). Repeating it n times multiplies H by
 * (x^(nL) - 1) / (x^L - 1), so H / (x^L - 1) is the same for every n. That is the value kept.
 */
#ifndef CS_DATATYPE_SEQUENCE_H
#define CS_DATATYPE_SEQUENCE_H

#include "datatype/arena.h"

/* A sequence, repeated. All zero where there is no data. */
typedef struct {
    int64_t sequence; /* its index */
    int64_t times;
} cs_repeat;

typedef struct {
    cs_repeat repeat;
    int64_t byte, element; /* where it starts in its sequence */
} cs_term;

typedef struct {
    int64_t size, elements;
    uint64_t exact, representation;
    int64_t flags; /* CS_TYPE_HAS_BYTE and CS_TYPE_HAS_PACKED */
    int64_t basic; /* where `count` is 0: the index in cs_basics */
    int64_t count; /* of the terms that follow it */
} cs_sequence;

typedef struct cs_signature {
    int64_t bytes; /* of the whole array */
    int64_t root;  /* the sequence that the type repeats, or 0 */
} cs_signature;

static inline const cs_sequence *cs_sequence_at(const cs_signature *signature, int64_t index)
{
    return (const cs_sequence *)((const int64_t *)signature + index);
}

static inline const cs_term *cs_sequence_terms(const cs_sequence *sequence)
{
    return (const cs_term *)(sequence + 1);
}

/* Starts as all zeros. */
typedef struct {
    cs_repeat *repeats;
    int64_t count, capacity;
} cs_repeat_list;

void cs_sequence_start(cs_arena *arena);

/* Once the arena has failed, these give no data. */
cs_repeat cs_sequence_basic(cs_arena *arena, int basic, int64_t size);
cs_repeat cs_sequence_repeat(cs_arena *arena, cs_repeat repeat, int64_t times);

/* Collect repeats in order; cs_sequence_join then makes one of them all, and frees the list. */
void cs_sequence_append(cs_arena *arena, cs_repeat_list *list, cs_repeat repeat);
cs_repeat cs_sequence_join(cs_arena *arena, cs_repeat_list *list);

/* The signature, for free(). NULL if the arena has failed. */
cs_signature *cs_sequence_finish(cs_arena *arena, cs_repeat root);

#endif
