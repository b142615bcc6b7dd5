#include "datatype/arena.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/number.h"

enum { FIRST_CAPACITY = 32, HASHED_WORDS = 24 };

void *cs_grow(void *items, int64_t *capacity, int64_t count, size_t item_size)
{
    if (count < *capacity)
        return items;
    int64_t wanted = cs_max(count + 1, cs_max(2 * *capacity, FIRST_CAPACITY));
    void *grown = reallocarray(items, (size_t)wanted, item_size);
    if (grown)
        *capacity = wanted;
    return grown;
}

void *cs_arena_append(cs_arena *arena, size_t bytes)
{
    if (arena->failed)
        return NULL;
    int64_t start = arena->length;
    int64_t end = start + (int64_t)(bytes / sizeof(int64_t));
    int64_t *words = cs_grow(arena->words, &arena->capacity, end - 1, sizeof(int64_t));
    if (!words) {
        arena->failed = true;
        return NULL;
    }
    arena->words = words;
    arena->length = end;
    return memset(words + start, 0, bytes);
}

int64_t cs_arena_share(cs_arena *arena, const void *record)
{
    const int64_t *words = record;
    int64_t index = words - arena->words;
    int64_t length = arena->length - index;
    uint64_t hash = 0;
    for (int64_t i = 0; i < cs_min(length, HASHED_WORDS); i++)
        hash = (hash + (uint64_t)words[i]) * CS_GOLDEN;

    int64_t *recent = &arena->recent[cs_scramble(hash) % CS_ARENA_RECENT];
    if (*recent && *recent + length <= index &&
        memcmp(arena->words + *recent, words, (size_t)length * sizeof(int64_t)) == 0)
        arena->length = index;
    else
        *recent = index;
    return *recent;
}

void *cs_arena_finish(cs_arena *arena)
{
    if (arena->failed) {
        free(arena->words);
        return NULL;
    }
    if (arena->capacity <= FIRST_CAPACITY)
        return arena->words;
    void *trimmed = reallocarray(arena->words, (size_t)arena->length, sizeof(int64_t));
    return trimmed ? trimmed : arena->words;
}
