#include "base/map.h"

#include "base/hash.h"

/* NOLINTBEGIN(readability-function-size): it counts the nesting inside uthash's macros */
void *cs_map_find(const cs_map *map, uint64_t key)
{
    cs_map_entry *entry;
    HASH_FIND_BYHASHVALUE(hh, map->first, &key, sizeof key, (unsigned)cs_scramble(key), entry);
    return entry;
}

bool cs_map_add(cs_map *map, cs_map_entry *entry, uint64_t key)
{
    entry->key = key;
    HASH_ADD_BYHASHVALUE(hh, map->first, key, sizeof key, (unsigned)cs_scramble(key), entry);
    return entry->hh.tbl != NULL;
}

void cs_map_remove(cs_map *map, cs_map_entry *entry)
{
    HASH_DELETE(hh, map->first, entry);
}
/* NOLINTEND(readability-function-size) */

void *cs_map_take(cs_map *map)
{
    cs_map_entry *entry = map->first;
    if (entry)
        cs_map_remove(map, entry);
    return entry;
}
