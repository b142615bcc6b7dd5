/* Decoded types by handle, in front of MPI's attribute lookup. Reading takes no lock and follows no pointer,
 * so it is safe while another thread frees another type. */
#ifndef CS_DATATYPE_CACHE_H
#define CS_DATATYPE_CACHE_H

#include <stdatomic.h>

#include "base/hash.h"
#include "base/number.h"
#include "datatype/decoded.h"

enum { CS_CACHE_SET_BITS = 11, CS_CACHE_WAYS = 3 };

typedef struct {
    _Alignas(CS_CACHE_LINE) atomic_uint_least64_t version; /* odd while a way is being replaced */
    atomic_uintptr_t handles[CS_CACHE_WAYS];               /* 0 in a free way */
    _Atomic(const cs_type *) types[CS_CACHE_WAYS];
} cs_cache_set;

extern cs_cache_set cs_cache_sets[1 << CS_CACHE_SET_BITS];

static inline cs_cache_set *cs_cache_set_of(MPI_Datatype handle)
{
    return &cs_cache_sets[(uint64_t)(uintptr_t)handle * CS_GOLDEN >> (64 - CS_CACHE_SET_BITS)];
}

/* NULL where the handle, which is not 0, is not there. */
static inline const cs_type *cs_cache_find(MPI_Datatype handle)
{
    cs_cache_set *set = cs_cache_set_of(handle);
    uint64_t version = atomic_load_explicit(&set->version, memory_order_acquire);
    for (int way = 0; way < CS_CACHE_WAYS; way++) {
        if (atomic_load_explicit(&set->handles[way], memory_order_acquire) != (uintptr_t)handle)
            continue;
        const cs_type *type = atomic_load_explicit(&set->types[way], memory_order_acquire);
        bool steady =
            version % 2 == 0 && atomic_load_explicit(&set->version, memory_order_acquire) == version;
        return steady ? type : NULL;
    }
    return NULL;
}

/* One thread at a time. May push another type out. */
void cs_cache_insert(const cs_type *type);

/* From any thread at any time: the MPI library may hold its own locks when it deletes a type. */
void cs_cache_remove(MPI_Datatype handle);

/* While no other thread uses the cache. */
void cs_cache_clear(void);

#endif
