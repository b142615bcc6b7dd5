/* Profiles: a tally's calls, sorted by what rules can tell apart, for `collshim tune --from`. The caller
 * serialises. */
#ifndef CS_TRACE_PROFILE_H
#define CS_TRACE_PROFILE_H

#include "trace/ledger.h"

/* Blocks are looked at in a profile's first calls, and then in one of so many: a prime, so that every root of
 * a rotation gets its turn. */
enum { CS_FIRST_SAMPLES = 16, CS_SAMPLE_PERIOD = 61 };

typedef struct cs_profile {
    int ranks, nodes;
    int bits; /* of the largest block */
    bool in_place;
    int until_sample;
    cs_count calls;
    int64_t largest; /* summed over the calls */
    /* Over the sampled calls: blocks, those not empty, their bytes, and those if each were its call's
     * largest. */
    int64_t blocks, filled, bytes, full_bytes;
    struct cs_profile *next;
} cs_profile;

static inline bool cs_profile_fits(const cs_profile *profile, const cs_event *event)
{
    return profile->bits == 64 - __builtin_clzll((uint64_t)event->largest) &&
           profile->ranks == event->ledger->size && profile->nodes == event->ledger->nodes &&
           profile->in_place == event->in_place;
}

/* Moves the event's profile to the head of the list, made where need be. False past a bound or without
 * memory. */
bool cs_profiles_bring_forward(cs_profile **list, const cs_event *event);

void cs_profile_sample(cs_profile *profile, const cs_event *event);

/* Counts a call, unless it moved nothing. */
static inline void cs_profiles_enter(cs_profile **list, const cs_event *event)
{
    if (event->largest <= 0 ||
        !((*list && cs_profile_fits(*list, event)) || cs_profiles_bring_forward(list, event)))
        return;
    cs_profile *profile = *list;
    cs_count_call(&profile->calls, event->ledger->member == 0);
    profile->largest += event->largest;
    if (--profile->until_sample < 0)
        cs_profile_sample(profile, event);
}

/* The list as a part of this rank's totals (see totals.h). */
json_t *cs_profiles_totals(const cs_profile *list);

/* The summary's "profiles", from such totals of all ranks. */
json_t *cs_profiles_summary(json_t *totals);

#endif
