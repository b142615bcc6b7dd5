#include "trace/site_stats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "trace/callers.h"
#include "trace/module.h"
#include "trace/totals.h"

/* Past it, entries grow only with the kinds of call and the choices that a config allows. */
enum { MAX_ENTRIES = 4 * CS_MAX_SITES };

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
    cs_site_stats *site_stats = malloc(sizeof *site_stats);
    if (!site_stats)
        return NULL;
    *site_stats = (cs_site_stats){.key = *key, .next_look = 1};
    cs_totals_lock();
    HASH_ADD_BYHASHVALUE(hh, table, key, sizeof *key, hash_of(key), site_stats);
    cs_totals_unlock();
    if (site_stats->hh.tbl)
        return site_stats;
    free(site_stats);
    return NULL;
}

static inline cs_site_stats *find(const cs_site_stats_key *key)
{
    const unsigned hash = hash_of(key);
    cs_site_stats *site_stats;
    HASH_FIND_BYHASHVALUE(hh, table, key, sizeof *key, hash, site_stats);
    return site_stats;
}
/* NOLINTEND(readability-function-size) */

cs_site_stats *cs_site_stats_for(const cs_event *event)
{
    cs_site_stats_key key = {.site = event->site->traced ? event->site->traced : event->site,
                             .choice = event->choice,
                             .unchecked = event->unchecked,
                             .kind = event->kind,
                             .checked = event->checked,
                             .left_early = event->left_early,
                             .leads = event->comm_stats->member == 0};
    static cs_site_stats *recent[16];
    cs_site_stats **last = &recent[(key.site->id + key.left_early) % CS_LENGTH(recent)];
    if (*last && memcmp(&(*last)->key, &key, sizeof key) == 0)
        return *last;
    cs_site_stats *site_stats = *last = find(&key);
    if (!site_stats && HASH_COUNT(table) >= MAX_ENTRIES) {
        key.site = &cs_other_sites;
        site_stats = find(&key);
    }
    return site_stats ? site_stats : create(&key);
}

static cs_count calls_of(const cs_site_stats *site_stats)
{
    return cs_count_as(site_stats->calls, site_stats->key.leads);
}

void cs_site_stats_count(cs_count *calls, cs_count *checked)
{
    for (const cs_site_stats *site_stats = table; site_stats; site_stats = site_stats->hh.next) {
        cs_count_add(calls, calls_of(site_stats));
        if (site_stats->key.checked)
            cs_count_add(checked, calls_of(site_stats));
    }
}

int64_t cs_site_stats_served(const char *origin, const char *algorithm)
{
    int64_t calls = 0;
    for (const cs_site_stats *site_stats = table; site_stats; site_stats = site_stats->hh.next)
        if (strncmp(site_stats->key.choice->why, origin, strlen(origin)) == 0 &&
            (!algorithm || strcmp(site_stats->key.choice->algorithm, algorithm) == 0))
            calls += site_stats->calls;
    return calls;
}

/* What the root needs to name the site: the frame where it costs nothing or has callers, else the module's
 * file. */
static json_t *about_site(const cs_site *site)
{
    if (site == &cs_other_sites)
        return json_pack("{sb}", CS_OTHERS, true);
    json_t *frame = site->callers ? cs_traced_site_json(site) : cs_place_json_at_hand(site->place);
    const cs_module *module = frame || !site->place.module ? NULL : cs_module_find(site->place.module);
    return json_pack("{sI sI sI so* so*}", "id", (json_int_t)site->id, "module",
                     (json_int_t)site->place.module, "offset", (json_int_t)site->place.offset, "frame", frame,
                     "path", module ? cs_text_json(module->path) : NULL);
}

static json_t *sizes_json(const cs_site_stats *site_stats)
{
    json_t *sizes = json_object();
    for (int bits = 0; bits < CS_SIZE_CLASSES; bits++) {
        if (site_stats->sizes[bits] == 0)
            continue;
        char key[16];
        snprintf(key, sizeof key, "%d", bits);
        json_object_set_new(sizes, key, json_integer(site_stats->sizes[bits]));
    }
    return sizes;
}

static json_t *algorithms_json(const cs_site_stats *site_stats)
{
    const cs_choice *choice = site_stats->key.choice;
    char key[24];
    snprintf(key, sizeof key, "%" PRIx64, cs_mix(cs_hash_text(choice->algorithm), cs_hash_text(choice->why)));
    return json_pack("{s{s{so so} so}}", key, "about", "algorithm", cs_text_json(choice->algorithm), "why",
                     cs_text_json(choice->why), "calls", cs_count_json(calls_of(site_stats)));
}

static json_t *entry_json(const cs_site_stats *site_stats, double tick_nanoseconds)
{
    json_t *unchecked = json_object();
    if (site_stats->key.unchecked)
        json_object_set_new(unchecked, site_stats->key.unchecked, cs_count_json(calls_of(site_stats)));
    /* clang-format off */
    return json_pack("{so so so sI si sI sI so* so* s{sI} s{sI} sI so so so so}",
        "about", about_site(site_stats->key.site),
        "calls", cs_count_json(calls_of(site_stats)),
        "checked", cs_count_json(site_stats->key.checked ? calls_of(site_stats) : (cs_count){0, 0}),
        "left_early", (json_int_t)(site_stats->key.left_early ? site_stats->calls : 0),
        "several_callers", site_stats->has_several_callers,
        "sent", (json_int_t)site_stats->sent,
        "received", (json_int_t)site_stats->received,
        "pieces", site_stats->has_figures ? json_integer(site_stats->pieces) : NULL,
        "system_calls", site_stats->has_figures ? json_integer(site_stats->system_calls) : NULL,
        "waiting", "sum", (json_int_t)((double)site_stats->waiting * tick_nanoseconds),
        "moving", "sum", (json_int_t)((double)site_stats->moving * tick_nanoseconds),
        "in_wait", (json_int_t)((double)site_stats->in_wait * tick_nanoseconds),
        "sizes", sizes_json(site_stats),
        "profiles", cs_size_stats_totals(site_stats->size_stats, site_stats->key.leads),
        "algorithms", algorithms_json(site_stats),
        "unchecked", unchecked);
    /* clang-format on */
}

/* Once the entries of a site are added up, its counts and times are those of one rank. */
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

cs_site_name cs_name_site(const cs_site *site, cs_kind kind)
{
    cs_site_name name;
    if (site == &cs_other_sites)
        snprintf(name.text, sizeof name.text, CS_OTHERS " %s", cs_kind_name(kind));
    else
        snprintf(name.text, sizeof name.text, "%016" PRIx64 " %s", site->id, cs_kind_name(kind));
    return name;
}

json_t *cs_site_stats_json(int world_rank, double tick_nanoseconds)
{
    json_t *sites = json_object();
    for (const cs_site_stats *site_stats = table; site_stats; site_stats = site_stats->hh.next) {
        const cs_site_name name = cs_name_site(site_stats->key.site, site_stats->key.kind);
        if (site_stats->calls == 0)
            continue;
        cs_totals_add(sites, name.text, entry_json(site_stats, tick_nanoseconds));
        json_object_set_new(json_object_get(sites, name.text), "ranks", json_integer(1));
    }
    mark_as_one_rank(sites, world_rank);
    return sites;
}
