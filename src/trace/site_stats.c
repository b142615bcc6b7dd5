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
enum { BUCKETS = 4096 };

static cs_site_stats *tallies[BUCKETS];
static int tally_count;

static cs_site_stats **bucket_of(const cs_event *event)
{
    return &tallies[(event->site->id + event->kind) % BUCKETS];
}

__attribute__((cold)) static cs_site_stats *create(const cs_event *event)
{
    if (tally_count >= MAX_TALLIES && event->site != &cs_other_sites) {
        cs_event elsewhere = *event;
        elsewhere.site = &cs_other_sites;
        return cs_site_stats_for(&elsewhere);
    }
    cs_site_stats *tally = malloc(sizeof *tally);
    if (!tally)
        return NULL;
    *tally = (cs_site_stats){.site = event->site,
                             .choice = event->choice,
                             .unchecked = event->unchecked,
                             .kind = event->kind,
                             .checked = event->checked,
                             .next = *bucket_of(event)};
    *bucket_of(event) = tally;
    tally_count++;
    return tally;
}

static bool fits(const cs_site_stats *tally, const cs_event *event)
{
    return tally->site == event->site && tally->choice == event->choice && tally->kind == event->kind &&
           tally->checked == event->checked && tally->unchecked == event->unchecked;
}

cs_site_stats *cs_site_stats_for(const cs_event *event)
{
    for (cs_site_stats *tally = *bucket_of(event); tally; tally = tally->next)
        if (fits(tally, event))
            return tally;
    return create(event);
}

void cs_site_stats_count(cs_count *calls, cs_count *checked)
{
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        for (const cs_site_stats *tally = tallies[bucket]; tally; tally = tally->next) {
            cs_count_add(calls, tally->calls);
            if (tally->checked)
                cs_count_add(checked, tally->calls);
        }
}

int64_t cs_site_stats_served(const char *origin, const char *algorithm)
{
    int64_t calls = 0;
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        for (const cs_site_stats *tally = tallies[bucket]; tally; tally = tally->next)
            if (strncmp(tally->choice->why, origin, strlen(origin)) == 0 &&
                (!algorithm || strcmp(tally->choice->algorithm, algorithm) == 0))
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
    const cs_choice *choice = tally->choice;
    char key[24];
    snprintf(key, sizeof key, "%" PRIx64, cs_mix(cs_hash_text(choice->algorithm), cs_hash_text(choice->why)));
    return json_pack("{s{s{so so} so}}", key, "about", "algorithm", cs_text_json(choice->algorithm), "why",
                     cs_text_json(choice->why), "calls", cs_count_json(tally->calls));
}

static json_t *tally_json(const cs_site_stats *tally, double tick_nanoseconds)
{
    json_t *unchecked = json_object();
    if (tally->unchecked)
        json_object_set_new(unchecked, tally->unchecked, cs_count_json(tally->calls));
    /* clang-format off */
    return json_pack("{so so so sI sI so* so* s{sI} s{sI} so so so so}",
        "about", about_site(tally->site),
        "calls", cs_count_json(tally->calls),
        "checked", cs_count_json(tally->checked ? tally->calls : (cs_count){0, 0}),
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
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        for (const cs_site_stats *tally = tallies[bucket]; tally; tally = tally->next) {
            char key[64];
            if (tally->site == &cs_other_sites)
                snprintf(key, sizeof key, CS_OTHERS " %s", cs_kind_name(tally->kind));
            else
                snprintf(key, sizeof key, "%016" PRIx64 " %s", tally->site->id, cs_kind_name(tally->kind));
            cs_totals_add(sites, key, tally_json(tally, tick_nanoseconds));
            json_object_set_new(json_object_get(sites, key), "ranks", json_integer(1));
        }
    mark_as_one_rank(sites, world_rank);
    return sites;
}
