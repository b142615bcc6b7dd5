/* The library is never called under the lock: it may hold its own as it calls an entry point. */
#include "core/handles/recycled.h"

#include "base/hash.h"
#include "base/real.h"
#include "core/handles/caller.h"
#include "core/handles/pinned.h"
#include "datatype/contents.h"
#include "datatype/type.h"

enum { SLOT_BITS = 10, HANDLE_BITS = 12 };

/* Taking a type on costs as much as making a few. One that had to be withdrawn is likely to be again. */
enum { REPEATS_BEFORE_RECYCLING = 8, REPEATS_AFTER_WITHDRAWAL = 255 };

typedef struct {
    const cs_type *type; /* watched; NULL in an empty slot */
    MPI_Datatype handle;
    bool is_committed; /* in the library */
    bool is_kept;      /* the program has freed it */
} recycled;

/* Of the calls that hash to a slot, one has its type there. Another displaces it by coming often in a row. */
typedef struct {
    alignas(CS_CACHE_LINE) recycled resident;
    const void *caller;
    MPI_Datatype element;
    uint16_t candidate; /* bits of its hash */
    uint8_t repeats_left, length;
    int words[CS_CONSTRUCTOR_WORDS];
} slot;

static atomic_bool is_on, has_stopped;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static slot slots[1 << SLOT_BITS];
static uint16_t slot_by_handle[1 << HANDLE_BITS];
static recycled *latest = &slots[0].resident; /* that was given out */

static inline bool is_recycling(void)
{
    return atomic_load_explicit(&is_on, memory_order_relaxed);
}

static inline uint64_t hash_of(const cs_constructor_call *call)
{
    uint64_t hash = (uintptr_t)call->caller + (uintptr_t)call->element * CS_GOLDEN;
    for (int index = 0; index < call->length; index++)
        hash = (hash << 13 | hash >> 51) + (uint64_t)call->words[index];
    return cs_scramble(hash);
}

static inline slot *slot_of(uint64_t hash)
{
    return &slots[hash >> (64 - SLOT_BITS)];
}

static inline uint16_t *index_of(MPI_Datatype handle)
{
    return &slot_by_handle[(uint64_t)(uintptr_t)handle * CS_GOLDEN >> (64 - HANDLE_BITS)];
}

/* After a free that collshim has not seen, the handle may be another type's. */
static inline bool is_live(const recycled *one)
{
    return one->type && !cs_watched_type_is_freed(one->type);
}

static inline recycled *find(MPI_Datatype handle)
{
    recycled *found = latest->handle == handle && latest->type ? latest : &slots[*index_of(handle)].resident;
    return found->handle == handle && is_live(found) ? found : NULL;
}

static inline bool holds_type_of(const slot *home, const cs_constructor_call *call)
{
    if (home->caller != call->caller || home->element != call->element || home->length != call->length)
        return false;
    int64_t differences = 0;
    for (int index = 0; index < call->length; index++)
        differences |= home->words[index] ^ call->words[index];
    return !differences && is_live(&home->resident);
}

/* Under the lock. Empties `one`, which may be NULL, and returns what it held for `discard`. From here on a
 * commit would not find it. */
static recycled take_out(recycled *one)
{
    const recycled held = one ? *one : (recycled){0};
    if (held.type) {
        cs_type_set_status(held.type, CS_TYPE_OK);
        one->type = NULL;
    }
    return held;
}

static void discard(recycled one)
{
    if (!one.type)
        return;
    const bool is_ours = one.is_kept && is_live(&one);
    cs_type_unwatch(one.type);
    if (is_ours)
        cs_pinned_type_free(&one.handle);
}

void cs_recycling_start(void)
{
    is_on = cs_settings->recycle_types && !has_stopped;
}

void cs_recycling_stop(void)
{
    has_stopped = true;
    if (!is_recycling())
        return;
    for (slot *home = slots; home < slots + CS_LENGTH(slots); home++) {
        cs_lock_if_threaded(&lock);
        const recycled held = take_out(&home->resident);
        cs_unlock_if_threaded(&lock);
        discard(held);
    }
    is_on = false; /* only now, since other threads have had types to commit */
}

bool cs_recycled_take(const cs_constructor_call *call, MPI_Datatype *made)
{
    if (!is_recycling() || !made)
        return false;
    slot *home = slot_of(hash_of(call));
    recycled *one = &home->resident;
    cs_lock_if_threaded(&lock);
    const bool serves = one->is_kept && holds_type_of(home, call);
    if (serves) {
        home->candidate = 0;
        latest = one;
        one->is_kept = false;
        cs_type_set_status(one->type, one->is_committed ? CS_TYPE_UNCOMMITTED : CS_TYPE_OK);
        *made = one->handle;
    }
    cs_unlock_if_threaded(&lock);
    return serves;
}

static bool is_due(const cs_constructor_call *call, uint64_t hash)
{
    slot *home = slot_of(hash);
    cs_lock_if_threaded(&lock);
    if (home->candidate != (uint16_t)(hash | 1)) {
        home->candidate = (uint16_t)(hash | 1);
        home->repeats_left = REPEATS_BEFORE_RECYCLING;
    }
    const bool has_repeated = !holds_type_of(home, call) && --home->repeats_left == 0;
    if (has_repeated)
        home->repeats_left = REPEATS_AFTER_WITHDRAWAL;
    cs_unlock_if_threaded(&lock);
    return has_repeated;
}

static bool has_short_words(const cs_constructor_call *call)
{
    for (int index = 0; index < call->length; index++)
        if (call->words[index] != (int)call->words[index])
            return false;
    return true;
}

__attribute__((cold)) static void adopt(const cs_constructor_call *call, slot *home, MPI_Datatype handle)
{
    /* The handle of a derived element may come to mean another. */
    if (!cs_handle_is_predefined(call->element) || !has_short_words(call) ||
        cs_caller_is_library(call->caller))
        return;
    recycled displaced[2] = {{.type = cs_type_watch(handle), .handle = handle}};
    cs_lock_if_threaded(&lock);
    if (displaced[0].type && !has_stopped) {
        const recycled made = displaced[0];
        recycled *rival = &slots[*index_of(handle)].resident;
        displaced[0] = take_out(&home->resident);
        displaced[1] = take_out(index_of(rival->handle) == index_of(handle) ? rival : NULL);
        home->resident = made;
        home->caller = call->caller;
        home->element = call->element;
        home->length = (uint8_t)call->length;
        for (int index = 0; index < call->length; index++)
            home->words[index] = (int)call->words[index];
        *index_of(handle) = (uint16_t)(home - slots);
    }
    cs_unlock_if_threaded(&lock);
    discard(displaced[0]);
    discard(displaced[1]);
}

int cs_recycled_consider(int result, const cs_constructor_call *call, const MPI_Datatype *made)
{
    if (result != MPI_SUCCESS || !is_recycling())
        return result;
    const uint64_t hash = hash_of(call);
    if (is_due(call, hash))
        adopt(call, slot_of(hash), *made);
    return result;
}

int cs_recycled_commit(MPI_Datatype *type)
{
    if (!is_recycling() || !type)
        return cs_real.Type_commit(type);
    cs_lock_if_threaded(&lock);
    recycled *one = find(*type);
    const bool was_committed = one && one->is_committed;
    if (one && !one->is_kept) {
        one->is_committed = true;
        cs_type_set_status(one->type, CS_TYPE_OK);
    }
    cs_unlock_if_threaded(&lock);
    const int result = was_committed ? MPI_SUCCESS : cs_real.Type_commit(type);
    if (one && result != MPI_SUCCESS)
        cs_recycled_withdraw(*type);
    return result;
}

int cs_recycled_free(MPI_Datatype *type, const void *caller)
{
    if (!is_recycling() || !type)
        return cs_pinned_type_free(type);
    /* A pinned type may yet be looked up, and the library may free a reference that it has taken unseen. */
    const bool may_keep = !cs_pinned_handles && !cs_caller_is_library(caller);
    cs_lock_if_threaded(&lock);
    recycled *one = find(*type);
    if (one && !one->is_kept && may_keep) {
        one->is_kept = true;
        cs_type_set_status(one->type, CS_TYPE_FREED);
        cs_unlock_if_threaded(&lock);
        *type = MPI_DATATYPE_NULL;
        return MPI_SUCCESS;
    }
    const recycled held = take_out(one);
    cs_unlock_if_threaded(&lock);
    discard(held);
    return cs_pinned_type_free(type);
}

void cs_recycled_withdraw(MPI_Datatype handle)
{
    if (!is_recycling())
        return;
    cs_lock_if_threaded(&lock);
    const recycled held = take_out(find(handle));
    cs_unlock_if_threaded(&lock);
    discard(held);
}
