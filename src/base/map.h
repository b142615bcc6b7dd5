/* A map from 64-bit keys to entries that the caller allocates. It is not thread-safe. */
#ifndef CS_BASE_MAP_H
#define CS_BASE_MAP_H

#include <stdbool.h>
#include <stdint.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* The first member of whatever a map holds. */
typedef struct {
    uint64_t key;
    UT_hash_handle hh;
} cs_map_entry;

/* Empty where `first` is NULL. */
typedef struct {
    cs_map_entry *first;
} cs_map;

/* NULL where no entry has the key. */
void *cs_map_find(const cs_map *map, uint64_t key);

/* For a key that is not in the map. False without memory. */
bool cs_map_add(cs_map *map, cs_map_entry *entry, uint64_t key);

void cs_map_remove(cs_map *map, cs_map_entry *entry);

/* Removes any one entry and returns it, or NULL. */
void *cs_map_take(cs_map *map);

/* Iteration, in the order of adding. Both give NULL at the end. */
static inline void *cs_map_first(const cs_map *map)
{
    return map->first;
}

static inline void *cs_map_next(const cs_map_entry *entry)
{
    return entry->hh.next;
}

#endif
