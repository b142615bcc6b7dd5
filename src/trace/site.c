#include "trace/site.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/address_space.h"
#include "base/hash.h"
#include "base/number.h"
#include "trace/backtrace.h"
#include "trace/known_frames.h"
#include "trace/libdw.h"
#include "trace/module.h"
#include "trace/output.h"
#include "trace/python.h"
#include "trace/symbol.h"

enum { SLOT_BITS = 15, SLOTS = 1 << SLOT_BITS, MAX_KEYS = SLOTS / 2, NEAR_FRAMES = 8 };
enum { LIBRARIES_BYTES = 16 * CS_MIB };

typedef struct {
    cs_site site;
    json_t *frame; /* NULL until it is named */
} entry;

const cs_site cs_other_sites = {.id = UINT64_MAX};
const cs_site *(*cs_site_refiner)(const cs_site *site);
static const cs_site unknown_site;
static const cs_site look_further; /* the answer for a frame that cannot be a site */

/* Answers by return address or Python key. A slot is written under `lock`, and read without it. */
typedef struct {
    _Atomic uint64_t key;
    const cs_site *_Atomic site;
    _Atomic uint64_t unloads; /* 0, or the answer holds only while this is cs_module_unloads */
} slot;

static slot slots[SLOTS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int key_count;
static entry entries[CS_MAX_SITES];
static int entry_count;

void cs_sites_start(const char *const *skip_frames, int count)
{
    cs_modules_start(skip_frames, count);
    cs_symbols_find_demangler();
    cs_python_start();
    const char *complaint = "`ulimit -v` leaves no room for libdw";
    if (cs_address_space_left() > LIBRARIES_BYTES) {
        cs_backtrace_start();
        complaint = cs_libdw_load();
    }
    if (complaint)
        cs_output_line(CS_LOG_ALL, "note: call sites have no names: %s", complaint);
}

static inline size_t first_slot(uint64_t key)
{
    return key * CS_GOLDEN >> (64 - SLOT_BITS);
}

/* The key's slot, or the empty one where it would go. */
static inline slot *slot_for(uint64_t key, bool *is_found)
{
    for (size_t index = first_slot(key);; index = (index + 1) % SLOTS) {
        const uint64_t held = atomic_load_explicit(&slots[index].key, memory_order_acquire);
        *is_found = held != 0;
        if (held == 0 || held == key)
            return &slots[index];
    }
}

static inline const cs_site *cache_find(uint64_t key)
{
    bool is_found;
    const slot *answer = slot_for(key, &is_found);
    if (!is_found)
        return NULL;
    const uint64_t unloads = atomic_load_explicit(&answer->unloads, memory_order_acquire);
    if (__builtin_expect(unloads != 0, 0) && unloads != cs_module_unloads())
        return NULL;
    return atomic_load_explicit(&answer->site, memory_order_acquire);
}

static const cs_site *cache_insert(uint64_t key, const cs_site *site, uint64_t unloads)
{
    pthread_mutex_lock(&lock);
    bool is_found;
    slot *answer = slot_for(key, &is_found);
    if (key != 0 && (is_found || key_count < MAX_KEYS)) {
        answer->site = site;
        answer->unloads = unloads;
        answer->key = key;
        key_count += !is_found;
    }
    pthread_mutex_unlock(&lock);
    return site;
}

/* Under `lock`. */
static entry *entry_at(cs_place place)
{
    for (int i = 0; i < entry_count; i++)
        if (entries[i].site.place.offset == place.offset && entries[i].site.place.module == place.module)
            return &entries[i];
    return NULL;
}

/* `frame` is borrowed, and may be NULL. */
static const cs_site *site_at(cs_place place, json_t *frame)
{
    pthread_mutex_lock(&lock);
    entry *found = entry_at(place);
    if (!found && entry_count < CS_MAX_SITES) {
        found = &entries[entry_count++];
        *found = (entry){{.id = cs_mix(place.module, place.offset), .place = place}, json_incref(frame)};
    }
    pthread_mutex_unlock(&lock);
    return found ? &found->site : &cs_other_sites;
}

static const cs_site *native_site(const void *address)
{
    /* With a refiner, the quick look in cs_site_find must miss. */
    const uint64_t key = cs_site_refiner ? ~(uintptr_t)address : (uintptr_t)address;
    const cs_site *site = cache_find(key);
    if (site)
        return site;
    uint64_t offset = 0;
    const cs_module *module = cs_module_at(address, &offset);
    cs_symbols_find_demangler();
    site = module && cs_module_owner(module) == CS_OWNER_PROGRAM && !cs_symbol_is_skipped(module, offset)
               ? site_at((cs_place){module->hash, offset}, NULL)
               : &look_further;
    return cache_insert(key, site, module && cs_module_lasts(module) ? 0 : cs_module_unloads());
}

static const cs_site *python_site(const cs_python_frame *frame)
{
    uint64_t key = cs_python_key(frame);
    const cs_site *site = cache_find(key);
    if (site)
        return site;
    cs_place place;
    cs_owner owner = CS_OWNER_PROGRAM;
    json_t *described = cs_python_describe(frame, &place, &owner);
    site = owner == CS_OWNER_PROGRAM ? site_at(place, described) : &look_further;
    json_decref(described);
    return cache_insert(key, site, 0);
}

/* Unwinding costs by the frame, and a binding's caller is near: so a short walk first, then longer ones. The
 * search starts at `caller`, since collshim's frames may be part of the program. *steps counts from there. */
static const cs_site *unwound_site(const void *caller, int *steps)
{
    void *addresses[CS_MAX_FRAMES];
    for (int capacity = NEAR_FRAMES; capacity <= CS_MAX_FRAMES; capacity *= 4) {
        int count = cs_backtrace(addresses, capacity);
        int first = 0;
        while (first < count && addresses[first] != caller)
            first++;
        for (*steps = 1; first + *steps < count; ++*steps) {
            const cs_site *site = native_site(addresses[first + *steps]);
            if (site != &look_further)
                return site;
        }
        if (count < capacity)
            break;
    }
    return &unknown_site;
}

static bool is_binding(const void *address)
{
    const cs_module *module = cs_module_at(address, &(uint64_t){0});
    return module && cs_module_owner(module) == CS_OWNER_MPI;
}

static const cs_site *outer_site(const void *caller, const void *asker)
{
    const cs_return start = cs_known_frames_start(asker, __builtin_frame_address(0));
    cs_return at = start;
    cs_frame_step step = cs_known_frames_enter(&at, caller);
    while (step == CS_STEP_TAKEN && (step = cs_known_frames_step(&at)) == CS_STEP_TAKEN) {
        const cs_site *site = native_site(at.address);
        if (site != &look_further)
            return site;
    }
    int steps;
    const cs_site *site = unwound_site(caller, &steps);
    if (step == CS_STEP_UNKNOWN)
        cs_known_frames_learn(start, caller, steps, is_binding);
    return site;
}

/* `asker` is where cs_site_find will return to. */
static const cs_site *search(const void *caller, const void *asker)
{
    const cs_site *site = native_site(caller);
    if (site != &look_further)
        return site;
    for (const cs_python_frame *frame = cs_python_top(); frame; frame = cs_python_caller(frame)) {
        site = python_site(frame);
        if (site != &look_further)
            return site;
    }
    return outer_site(caller, asker);
}

__attribute__((noinline)) static const cs_site *search_and_refine(const void *caller, const void *asker)
{
    const cs_site *site = search(caller, asker);
    return cs_site_refiner ? cs_site_refiner(site) : site;
}

const cs_site *cs_site_find(const void *caller)
{
    const slot *first = &slots[first_slot((uintptr_t)caller)];
    if (caller && atomic_load_explicit(&first->key, memory_order_acquire) == (uintptr_t)caller &&
        !atomic_load_explicit(&first->unloads, memory_order_acquire)) {
        const cs_site *site = atomic_load_explicit(&first->site, memory_order_acquire);
        if (site != &look_further)
            return site;
    }
    return search_and_refine(caller, __builtin_return_address(0));
}

json_t *cs_place_json_at_hand(cs_place place)
{
    pthread_mutex_lock(&lock);
    const entry *found = entry_at(place);
    json_t *frame = found ? json_deep_copy(found->frame) : NULL;
    pthread_mutex_unlock(&lock);
    return frame;
}

static json_t *name_python_place(cs_place place)
{
    entry nearest = {.frame = NULL};
    pthread_mutex_lock(&lock);
    for (int i = 0; i < entry_count && !cs_python_same_function(place, nearest.site.place); i++)
        if (entries[i].site.place.module == place.module)
            nearest = entries[i];
    json_t *frame = cs_python_infer(place, nearest.site.place, nearest.frame);
    pthread_mutex_unlock(&lock);
    return frame;
}

static json_t *name_native_place(cs_place place)
{
    cs_module *module = place.module ? cs_module_find(place.module) : NULL;
    if (!module)
        return json_pack("{ss ss sI}", "text", "unknown site", "library", "", "offset",
                         (json_int_t)place.offset);
    json_t *frames = cs_symbol_frames_unskipped(module, place.offset);
    json_t *frame = json_incref(json_array_get(frames, 0));
    json_decref(frames);
    pthread_mutex_lock(&lock);
    entry *found = entry_at(place);
    if (found && !found->frame)
        found->frame = json_deep_copy(frame);
    pthread_mutex_unlock(&lock);
    return frame;
}

json_t *cs_place_json(cs_place place)
{
    json_t *frame = cs_place_json_at_hand(place);
    if (frame)
        return frame;
    return cs_place_is_python(place) ? name_python_place(place) : name_native_place(place);
}

json_t *cs_site_json(const cs_site *site)
{
    if (site->id == cs_other_sites.id)
        return json_pack("{ss ss si}", "text", "other sites", "library", "", "offset", 0);
    return cs_place_json(site->place);
}
