#include "cli/report/sites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/report/value.h"

/* No rank is called last unless the others waited this much longer, as a share of all waiting. */
static const double notable_lateness = 0.1;

char *cs_site_key(const char *call, const json_t *place)
{
    return cs_formatted("%s\n%s\n%s", call, cs_text_at(place, "file"), cs_text_at(place, "text"));
}

double cs_site_seconds(const json_t *site)
{
    return cs_amount_at(site, "waiting_seconds") + cs_amount_at(site, "moving_seconds");
}

/* Calls that other ranks made at the same time are the same calls. */
static void add_calls(json_t *into, const char *key, json_int_t calls, bool are_the_same)
{
    cs_add_count(into, key, are_the_same ? cs_max(calls - cs_count_at(into, key), 0) : calls);
}

static void add_algorithm(json_t *site, const json_t *from, bool are_the_same)
{
    char *key = cs_formatted("%s\n%s", cs_text_at(from, "algorithm"), cs_text_at(from, "why"));
    json_t *into = cs_entry_for(cs_entry_for(site, "algorithms"), key);
    json_object_set_new(into, "algorithm", json_string(cs_text_at(from, "algorithm")));
    json_object_set_new(into, "why", json_string(cs_text_at(from, "why")));
    add_calls(into, "calls", cs_count_at(from, "calls"), are_the_same);
    free(key);
}

static void add_size(json_t *site, const json_t *from)
{
    char key[24];
    snprintf(key, sizeof key, "%lld", cs_count_at(from, "min_bytes"));
    json_t *into = cs_entry_for(cs_entry_for(site, "sizes"), key);
    cs_set_count(into, "min_bytes", cs_count_at(from, "min_bytes"));
    cs_set_count(into, "max_bytes", cs_count_at(from, "max_bytes"));
    cs_add_count(into, "rank_calls", cs_count_at(from, "rank_calls"));
}

/* What a summary's site and a report's have in common. */
static void add_counts(json_t *into, const json_t *from, bool are_the_same)
{
    static const char *const sums[] = {"rank_calls", "bytes_sent", "bytes_received", "pieces",
                                       "system_calls"};
    if (!json_object_size(into)) {
        json_t *place = json_object_get(from, "place");
        json_object_set_new(into, "call", json_string(cs_text_at(from, "call")));
        json_object_set_new(into, "place",
                            json_is_object(place) ? json_incref(place)
                                                  : json_pack("{ss ss si}", "text", "unknown site", "library",
                                                              "", "offset", 0));
    }
    add_calls(into, "calls", cs_count_at(from, "calls"), are_the_same);
    for (size_t index = 0; index < CS_LENGTH(sums); index++)
        cs_add_count(into, sums[index], cs_count_at(from, sums[index]));
    size_t index;
    const char *check;
    json_t *item, *unchecked = cs_entry_for(into, "unchecked");
    json_array_foreach (json_object_get(from, "algorithms"), index, item)
        add_algorithm(into, item, are_the_same);
    json_array_foreach (json_object_get(from, "sizes"), index, item)
        add_size(into, item);
    json_object_foreach (json_object_get(from, "unchecked"), check, item)
        add_calls(unchecked, check, cs_to_count(cs_amount(item)), are_the_same);
}

static double most_used(const json_t *algorithm)
{
    return cs_amount_at(algorithm, "calls");
}

static double smallest(const json_t *size)
{
    return -cs_amount_at(size, "min_bytes");
}

static void make_lists(json_t *site)
{
    json_object_set_new(site, "algorithms",
                        cs_heaviest_first(json_object_get(site, "algorithms"), most_used));
    json_object_set_new(site, "sizes", cs_heaviest_first(json_object_get(site, "sizes"), smallest));
}

/* A compiler may make several calls of one line: one after another in an unrolled loop, or one for rank 0 and
 * one for the rest where it has copied the code after an `if`. The numbers of their ranks tell which. */
static void add_copy(json_t *line, const json_t *copy, json_int_t all_ranks)
{
    const json_t *waiting = json_object_get(copy, "waiting_seconds");
    const json_int_t ranks = cs_count_at(line, "ranks"), more = cs_count_at(copy, "ranks");
    const bool on_other_ranks = ranks + more <= all_ranks;
    const double sum = cs_amount_at(waiting, "sum"), least = cs_amount_at(waiting, "min");
    const bool names_last = !ranks || (on_other_ranks ? least < cs_amount_at(line, "least")
                                                      : sum > cs_amount_at(line, "waiting"));
    add_counts(line, copy, on_other_ranks);
    cs_set_count(line, "ranks", on_other_ranks ? ranks + more : cs_max(ranks, more));
    if (names_last)
        cs_set_count(line, "last", cs_count_at(waiting, "min_rank"));
    if (!on_other_ranks)
        cs_add_amount(line, "least", least);
    else if (names_last)
        json_object_set_new(line, "least", json_real(least));
    cs_add_amount(line, "waiting", sum);
    cs_add_amount(line, "moving", cs_amount_at(json_object_get(copy, "moving_seconds"), "sum"));
}

/* A nonblocking or persistent call waits for no rank: its time is that of starting the check. */
static bool waits_for_others(const char *call)
{
    return strstr(call, "MPI_I") != call && strstr(call, "MPI_File_i") != call && !strstr(call, "_init");
}

/* The rank that is usually last is that of the run in which it cost most. */
static double add_line(json_t *site, json_t *line, double all_ranks, size_t run)
{
    const double waiting = cs_amount_at(line, "waiting") / all_ranks;
    const double moving = cs_amount_at(line, "moving") / all_ranks;
    const double late =
        fmax(waiting - cs_amount_at(line, "least") * cs_amount_at(line, "ranks") / all_ranks, 0);
    make_lists(line);
    add_counts(site, line, false);
    cs_add_amount(site, "waiting_seconds", waiting);
    cs_add_amount(site, "moving_seconds", moving);
    cs_add_count(site, "runs", 1);
    if (waits_for_others(cs_text_at(line, "call")) && late > notable_lateness * waiting &&
        late > cs_amount_at(json_object_get(site, "last"), "seconds"))
        json_object_set_new(site, "last",
                            json_pack("{sI sI sf}", "rank", cs_count_at(line, "last"), "run", (json_int_t)run,
                                      "seconds", late));
    return waiting + moving;
}

double cs_sites_add(json_t *merged, const json_t *summary, size_t run)
{
    const json_int_t all_ranks = cs_max(cs_count_at(summary, "ranks_reported"), 1);
    json_t *lines = json_object(), *item;
    size_t index;
    json_array_foreach (json_object_get(summary, "sites"), index, item) {
        char *key = cs_site_key(cs_text_at(item, "call"), json_object_get(item, "place"));
        add_copy(cs_entry_for(lines, key), item, all_ranks);
        free(key);
    }
    double seconds = 0;
    const char *key;
    json_object_foreach (lines, key, item)
        seconds += add_line(cs_entry_for(merged, key), item, (double)all_ranks, run);
    json_decref(lines);
    return seconds;
}

json_t *cs_sites_list(json_t *merged)
{
    const char *key;
    json_t *site;
    json_object_foreach (merged, key, site)
        make_lists(site);
    return cs_heaviest_first(merged, cs_site_seconds);
}
