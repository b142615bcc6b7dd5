/* This rank's totals for calls that agree in site, kind, algorithm and checks. The caller serialises. */
#ifndef CS_TRACE_TALLY_H
#define CS_TRACE_TALLY_H

#include "trace/count.h"
#include "trace/profile.h"
#include "trace/trace.h"

enum { CS_SIZE_CLASSES = 64 };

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
    int64_t pieces, system_calls; /* of a file */
    bool has_figures;
    int64_t waiting, moving;        /* ticks */
    int64_t sizes[CS_SIZE_CLASSES]; /* by the number of bits in the larger of a call's two byte counts */
    char *event_text;               /* these two belong to event_file.c */
    size_t event_text_length;
    cs_profile *profiles;
} cs_tally;

/* The event's tally, made where need be; past a bound, one of cs_other_sites. NULL without memory. */
cs_tally *cs_tally_for(const cs_event *event);

/* Adds the calls of all tallies to these two. */
void cs_tallies_count(cs_count *calls, cs_count *checked);

/* The calls that the rule named `origin` gave to `algorithm`, or to any where that is NULL. */
int64_t cs_tallies_served(const char *origin, const char *algorithm);

/* The "sites" of this rank's totals (see totals.h). */
json_t *cs_tallies_json(int world_rank, double tick_nanoseconds);

#endif
