/* This rank's totals for calls that agree in site, kind, algorithm and checks. The caller serialises. */
#ifndef CS_TRACE_TALLY_H
#define CS_TRACE_TALLY_H

#include "trace/count.h"
#include "trace/trace.h"

enum { CS_TALLY_BUCKETS = 4096, CS_SIZE_CLASSES = 64 };

/* It lives as long as the process, and its first five members never change. */
typedef struct cs_tally {
    const cs_site *site;
    const cs_choice *choice;
    const char *unchecked;
    cs_kind kind;
    bool checked;
    struct cs_tally *next;
    cs_count calls;
    int64_t sent, received;
    int64_t waiting, moving;        /* ticks */
    int64_t sizes[CS_SIZE_CLASSES]; /* by the number of bits in the larger of a call's two byte counts */
    char *event_text;               /* these two belong to event_file.c */
    size_t event_text_length;
} cs_tally;

extern cs_tally *cs_tallies[CS_TALLY_BUCKETS];

/* Past a bound, a tally of cs_other_sites. NULL without memory. */
cs_tally *cs_tally_create(const cs_event *event);

static inline cs_tally **cs_tally_bucket(const cs_event *event)
{
    return &cs_tallies[(event->site->id + event->kind) % CS_TALLY_BUCKETS];
}

static inline cs_tally *cs_tally_find(const cs_event *event)
{
    cs_tally *tally = *cs_tally_bucket(event);
    while (tally &&
           (tally->site != event->site || tally->choice != event->choice || tally->kind != event->kind ||
            tally->checked != event->checked || tally->unchecked != event->unchecked))
        tally = tally->next;
    return tally;
}

/* The "sites" of this rank's totals (see totals.h). */
json_t *cs_tallies_json(int world_rank, double tick_nanoseconds);

#endif
