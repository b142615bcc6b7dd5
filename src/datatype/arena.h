/* A growing array of 64-bit words whose records name each other by index, so that it can be sent as it is. */
#ifndef CS_DATATYPE_ARENA_H
#define CS_DATATYPE_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CS_ARENA_RECENT = 128 };

/* Starts as all zeros. The first record is the header, so index 0 is free to mean "no record". */
typedef struct {
    int64_t *words;
    int64_t length, capacity;
    int64_t recent[CS_ARENA_RECENT]; /* records by their hash */
    bool failed;                     /* memory ran out, or a number left 64 bits; stays set */
} cs_arena;

/* Appends a zeroed record of `bytes`, a multiple of 8, which may move all others. NULL once it has failed. */
void *cs_arena_append(cs_arena *arena, size_t bytes);

/* The index of the record appended last. Where a recent one is equal, it is dropped in favour of that. */
int64_t cs_arena_share(cs_arena *arena, const void *record);

/* Hands the words over, for free(). NULL if the arena has failed. */
void *cs_arena_finish(cs_arena *arena);

/* Arithmetic that fails the arena, and gives 0, on overflow. */
static inline int64_t cs_arena_add(cs_arena *arena, int64_t a, int64_t b)
{
    int64_t sum = 0;
    arena->failed |= __builtin_add_overflow(a, b, &sum);
    return arena->failed ? 0 : sum;
}

static inline int64_t cs_arena_subtract(cs_arena *arena, int64_t a, int64_t b)
{
    int64_t difference = 0;
    arena->failed |= __builtin_sub_overflow(a, b, &difference);
    return arena->failed ? 0 : difference;
}

static inline int64_t cs_arena_multiply(cs_arena *arena, int64_t a, int64_t b)
{
    int64_t product = 0;
    arena->failed |= __builtin_mul_overflow(a, b, &product);
    return arena->failed ? 0 : product;
}

/* Grows a malloc'ed array of *capacity items to hold item number `count`. NULL leaves it as it was. */
void *cs_grow(void *items, int64_t *capacity, int64_t count, size_t item_size);

#endif
