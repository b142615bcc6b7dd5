#include "trace/site_stats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "trace/module.h"
#include "trace/totals.h"

/* Past it, tallies grow only with the kinds of call and the choices that a config allows. */
enum { MAX_TALLIES = 4 * CS_MAX_SITES };

_Static_assert(sizeof(cs_site_stats_key) == 3 * sizeof(void *) + 2 * sizeof(int), "a key has no padding");

static cs_site_stats *table;

/* A site's id is a hash already. */
static unsigned hash_of(const cs_site_stats_key *key)
{
    return (unsigned)((key->site->id + (uintptr_t)key->choice + key->kind) * CS_GOLDEN >> 32);
}

/* NOLINTBEGIN(readability-function-size): it counts the nesting inside uthash's macros */
__attribute__((cold)) static cs_site_stats *create(const cs_site_stats_key *key)
{
    cs_site_stats *tally = malloc(sizeof *tally);
    if (!tally)
        return NULL;
    *tally = (cs_site_stats){.key = *key};
    HASH_ADD_BYHASHVALUE(hh, table, key, sizeof *key, hash_of(key), tally);
    if (tally->hh.tbl)
        return tally;
    free(tally);
    return NULL;
}

static inline cs_site_stats *find(const cs_site_stats_key *key)
{
    const unsigned hash = hash_of(key);
    cs_site_stats *tally;
    HASH_FIND_BYHASHVALUE(hh, table, key, sizeof *key, hash, tally);
    return tally;
}
/* NOLINTEND(readability-function-size) */

cs_site_stats *cs_site_stats_for(const cs_event *event)
{
    cs_site_stats_key key = {event->site, event->choice, event->unchecked, event->kind, event->checked};
    cs_site_stats *tally = find(&key);
    if (!tally && HASH_COUNT(table) >= MAX_TALLIES) {
        key.site = &cs_other_sites;
        tally = find(&key);
    }
    return tally ? tally : create(&key);
}

void cs_site_stats_count(cs_count *calls, cs_count *checked)
{
    for (const cs_site_stats *tally = table; tally; tally = tally->hh.next) {
        cs_count_add(calls, tally->calls);
        if (tally->key.checked)
            cs_count_add(checked, tally->calls);
    }
}

int64_t cs_site_stats_served(const char *origin, const char *algorithm)
{
    int64_t calls = 0;
    for (const cs_site_stats *tally = table; tally; tally = tally->hh.next)
        if (strncmp(tally->key.choice->why, origin, strlen(origin)) == 0 &&
            (!algorithm || strcmp(tally->key.choice->algorithm, algorithm) == 0))
            calls += tally->calls.made;
    return calls;
}

/* What the root needs to name the site: the frame where it costs nothing, else the module's file. */
static json_t *about_site(const cs_site *site)
{
    if (site == &cs_other_sites)
        return json_pack("{sb}", CS_OTHERS, true);
    json_t *frame = cs_place_json_at_hand(site->place);
    const cs_module *module = frame || !site->place.module ? NULL : cs_module_find(site->place.module);
    return json_pack("{sI sI sI so* so*}", "id", (json_int_t)site->id, "module",
                     (json_int_t)site->place.module, "offset", (json_int_t)site->place.offset, "frame", frame,
                     "path", module ? cs_text_json(module->path) : NULL);
}

static json_t *sizes_json(const cs_site_stats *tally)
{
    json_t *sizes = json_object();
    for (int bits = 0; bits < CS_SIZE_CLASSES; bits++) {
        if (tally->sizes[bits] == 0)
            continue;
        char key[16];
        snprintf(key, sizeof key, "%d", bits);
        json_object_set_new(sizes, key, json_integer(tally->sizes[bits]));
    }
    return sizes;
}

static json_t *algorithms_json(const cs_site_stats *tally)
{
    const cs_choice *choice = tally->key.choice;
    char key[24];
    snprintf(key, sizeof key, "%" PRIx64, cs_mix(cs_hash_text(choice->algorithm), cs_hash_text(choice->why)));
    return json_pack("{s{s{so so} so}}", key, "about", "algorithm", cs_text_json(choice->algorithm), "why",
                     cs_text_json(choice->why), "calls", cs_count_json(tally->calls));
}

static json_t *tally_json(const cs_site_stats *tally, double tick_nanoseconds)
{
    json_t *unchecked = json_object();
    if (tally->key.unchecked)
        json_object_set_new(unchecked, tally->key.unchecked, cs_count_json(tally->calls));
    /* clang-format off */
    return json_pack("{so so so sI sI so* so* s{sI} s{sI} so so so so}",
        "about", about_site(tally->key.site),
        "calls", cs_count_json(tally->calls),
        "checked", cs_count_json(tally->key.checked ? tally->calls : (cs_count){0, 0}),
        "sent", (json_int_t)tally->sent,
        "received", (json_int_t)tally->received,
        "pieces", tally->has_figures ? json_integer(tally->pieces) : NULL,
        "system_calls", tally->has_figures ? json_integer(tally->system_calls) : NULL,
        "waiting", "sum", (json_int_t)((double)tally->waiting * tick_nanoseconds),
        "moving", "sum", (json_int_t)((double)tally->moving * tick_nanoseconds),
        "sizes", sizes_json(tally),
        "profiles", cs_size_stats_totals(tally->profiles),
        "algorithms", algorithms_json(tally),
        "unchecked", unchecked);
    /* clang-format on */
}

/* Once the tallies of a site are added up, its counts and times are those of one rank. */
static void mark_as_one_rank(json_t *value, int world_rank)
{
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member) {
        mark_as_one_rank(member, world_rank);
    }
    json_integer_set(json_object_get(value, "most"), cs_integer_at(value, "made"));
    if (json_object_get(value, "sum")) {
        json_object_set_new(value, "least", json_pack("[Ii]", cs_integer_at(value, "sum"), world_rank));
        json_object_set_new(value, "greatest", json_pack("[Ii]", cs_integer_at(value, "sum"), world_rank));
    }
}

json_t *cs_site_stats_json(int world_rank, double tick_nanoseconds)
{
    json_t *sites = json_object();
    for (const cs_site_stats *tally = table; tally; tally = tally->hh.next) {
        char key[64];
        if (tally->key.site == &cs_other_sites)
            snprintf(key, sizeof key, CS_OTHERS " %s", cs_kind_name(tally->key.kind));
        else
            snprintf(key, sizeof key, "%016" PRIx64 " %s", tally->key.site->id,
                     cs_kind_name(tally->key.kind));
        cs_totals_add(sites, key, tally_json(tally, tick_nanoseconds));
        json_object_set_new(json_object_get(sites, key), "ranks", json_integer(1));
    }
    mark_as_one_rank(sites, world_rank);
    return sites;
}
