#include "trace/size_stats.h"

#include <stdlib.h>
#include <utlist.h>

#include "trace/totals.h"

enum { MOST_IN_A_LIST = 64, MOST_PROFILES = 4096 };

static cs_size_stats *create(const cs_event *event)
{
    static int made;
    cs_size_stats *profile = made < MOST_PROFILES ? malloc(sizeof *profile) : NULL;
    if (!profile)
        return NULL;
    made++;
    *profile = (cs_size_stats){.ranks = event->comm_stats->size,
                               .nodes = event->comm_stats->nodes,
                               .bits = 64 - __builtin_clzll((uint64_t)event->largest),
                               .in_place = event->in_place};
    return profile;
}

static bool fits(const cs_size_stats *profile, const cs_event *event)
{
    return profile->bits == 64 - __builtin_clzll((uint64_t)event->largest) &&
           profile->ranks == event->comm_stats->size && profile->nodes == event->comm_stats->nodes &&
           profile->in_place == event->in_place;
}

cs_size_stats *cs_size_stats_for(cs_size_stats **list, const cs_event *event)
{
    if (event->largest <= 0)
        return NULL;
    int length = 0;
    cs_size_stats *profile;
    LL_FOREACH (*list, profile) {
        if (fits(profile, event))
            break;
        length++;
    }
    if (profile) /* it moves to the front */
        LL_DELETE(*list, profile);
    else if (length < MOST_IN_A_LIST)
        profile = create(event);
    if (profile)
        LL_PREPEND(*list, profile);
    return profile;
}

void cs_size_stats_sample(cs_size_stats *profile, const cs_event *event)
{
    profile->until_sample = profile->calls.made < CS_FIRST_SAMPLES ? 0 : CS_SAMPLE_PERIOD - 1;
    profile->blocks += event->block_count;
    for (int index = 0; index < event->block_count; index++) {
        if (event->blocks[index].bytes == 0)
            continue;
        profile->filled++;
        profile->bytes += event->blocks[index].bytes;
        profile->full_bytes += cs_max(event->largest, event->blocks[index].bytes);
    }
}

json_t *cs_size_stats_totals(const cs_size_stats *list)
{
    json_t *totals = json_object();
    const cs_size_stats *profile;
    LL_FOREACH (list, profile) {
        char key[48];
        snprintf(key, sizeof key, "%d %d %d %d", profile->ranks, profile->nodes, profile->in_place,
                 profile->bits);
        const uint64_t limit = UINT64_C(1) << profile->bits;
        /* clang-format off */
        json_object_set_new(totals, key, json_pack("{s{si si sb sI sI} so sI sI sI sI sI}",
            "about", "ranks", profile->ranks, "nodes", profile->nodes, "in_place", profile->in_place,
                "min_block_bytes", (json_int_t)(limit / 2), "max_block_bytes", (json_int_t)(limit - 1),
            "calls", cs_count_json(profile->calls),
            "largest", (json_int_t)profile->largest,
            "blocks", (json_int_t)profile->blocks,
            "filled", (json_int_t)profile->filled,
            "bytes", (json_int_t)profile->bytes,
            "full_bytes", (json_int_t)profile->full_bytes));
        /* clang-format on */
    }
    return totals;
}

/* 1 where nothing was sampled. */
static json_t *share_json(const json_t *entry, const char *part, const char *whole)
{
    const json_int_t all = cs_integer_at(entry, whole);
    return json_real(all > 0 ? (double)cs_integer_at(entry, part) / (double)all : 1);
}

json_t *cs_size_stats_summary(json_t *totals)
{
    json_t *list = json_array();
    const char *key = NULL;
    json_t *entry = NULL;
    json_object_foreach (totals, key, entry) {
        const json_t *calls = json_object_get(entry, "calls");
        json_t *profile = json_copy(json_object_get(entry, "about"));
        json_object_set_new(
            profile, "block_bytes",
            json_integer(cs_integer_at(entry, "largest") / cs_max(cs_integer_at(calls, "made"), 1)));
        json_object_set_new(profile, "filled", share_json(entry, "filled", "blocks"));
        json_object_set_new(profile, "evenness", share_json(entry, "bytes", "full_bytes"));
        json_object_set_new(profile, "calls", json_integer(cs_count_of(calls)));
        json_object_set_new(profile, "calls_per_rank", json_integer(cs_integer_at(calls, "most")));
        json_array_append_new(list, profile);
    }
    return list;
}
