/* Site statistics: this rank's totals for calls that agree in site, kind, algorithm and checks. The caller
 * serialises. */
#ifndef CS_TRACE_SITE_STATS_H
#define CS_TRACE_SITE_STATS_H

#include "base/map.h"
#include "trace/count.h"
#include "trace/event.h"
#include "trace/size_stats.h"

enum { CS_SIZE_CLASSES = 64 };

/* It has no padding, since keys are compared as bytes. */
typedef struct {
    const cs_site *site;
    const cs_choice *choice;
    const char *unchecked;
    cs_kind kind;
    bool checked, left_early;
    bool leads; /* the rank was the communicator's first member */
    bool unused;
} cs_site_stats_key;

/* It lives as long as the process, and its key never changes. */
typedef struct cs_site_stats {
    cs_site_stats_key key;
    int64_t calls;
    int64_t next_look; /* the number of the call at which to look at its callers next */
    int64_t sent, received;
    int64_t waiting, moving; /* ticks */
    cs_size_stats *size_stats;
    struct cs_arrivals *arrivals;   /* the latest call's */
    int64_t sizes[CS_SIZE_CLASSES]; /* by the number of bits in the larger of a call's two byte counts */
    int64_t in_wait; /* the part of `waiting` and `moving` that a nonblocking call spent in Wait */
    int64_t pieces, system_calls; /* of a file */
    bool has_figures;
    uint64_t callers; /* a hash of them, or 0 */
    bool has_several_callers;
    char *event_text; /* these two belong to event_file.c */
    size_t event_text_length;
    UT_hash_handle hh;
} cs_site_stats;

/* The event's entry, made where need be; past a bound, one of cs_other_sites. NULL without memory. */
cs_site_stats *cs_site_stats_for(const cs_event *event);

/* Adds the calls of all entries to these two. */
void cs_site_stats_count(cs_count *calls, cs_count *checked);

/* The calls that the rule named `origin` gave to `algorithm`, or to any where that is NULL. */
int64_t cs_site_stats_served(const char *origin, const char *algorithm);

/* The key of a site's entry in the totals. */
typedef struct {
    char text[64];
} cs_site_name;
cs_site_name cs_name_site(const cs_site *site, cs_kind kind);

/* The "sites" of this rank's totals (see totals.h). */
json_t *cs_site_stats_json(int world_rank, double tick_nanoseconds);

#endif
