/* What a rank keeps of the blocking calls on one communicator that it has left before their verdicts: their
 * descriptions, for a diagnosis, and the buffers of their payloads. */
#ifndef CS_CORE_EARLY_HISTORY_H
#define CS_CORE_EARLY_HISTORY_H

#include "agree/early.h"
#include "core/early/brief.h"
#include "core/select/call_cache.h"
#include "core/unjudged.h"
#include "transport/shm/pool.h"

typedef struct cs_early_description cs_early_description;

typedef struct {
    uint64_t sequence;
    const cs_site *site;
    cs_pool_buffer *buffer; /* or NULL */
    /* Neither is set while the rank is in the call, and where all have met in it. */
    cs_early_description *description;
    cs_brief_call brief;
} cs_early_entry;

typedef struct cs_early_history {
    cs_unjudged unjudged;
    cs_communicator *communicator;
    atomic_bool is_locked;
    uint64_t judged;     /* the calls up to this number need no verdict, or have had it */
    bool has_senders;    /* in the last of those, once it was added up */
    uint64_t agreements; /* the blocking ones before the calls that follow */
    uint64_t reclaimed;  /* the calls up to this number hold no buffer */
    int buffers;
    int64_t buffer_bytes;
    cs_early_description *recent[16]; /* by entry of the call cache */
    cs_early_description *spare;      /* or NULL */
    struct cs_early_offers *offers;   /* between nodes; else NULL */
    int length;                       /* a power of two */
    cs_early_entry entries[];
} cs_early_history;

/* Never NULL. It keeps the communicator's channel open. */
cs_early_history *cs_early_history_new(cs_communicator *communicator, int length);
void cs_early_history_free(cs_early_history *history);

static inline cs_early_entry *cs_early_entry_of(cs_early_history *history, uint64_t number)
{
    return &history->entries[number & (uint64_t)(history->length - 1)];
}

/* Gives back the buffers of the calls that their readers have finished. */
void cs_early_history_reclaim(cs_early_history *history, uint64_t finished);

/* All members have finished the calls up to `last`, and made them alike. */
void cs_early_history_pass(cs_early_history *history, uint64_t last);

/* Enters the next call, before it is posted. */
void cs_early_history_add(cs_early_history *history, const cs_call *call);

/* For the payload of that call; NULL where the rank holds too many, or the pool has none. */
cs_pool_buffer *cs_early_history_take_buffer(cs_early_history *history, uint64_t number, int64_t bytes);

/* As the rank leaves that call without its verdict. */
void cs_early_history_keep(cs_early_history *history, const cs_cached_call *cached);

/* `current` is the call that this thread is in on the communicator, or NULL. False where it cannot describe
 * call `number`: another is in it. */
bool cs_early_history_recall(cs_early_history *history, uint64_t number, const cs_call *current,
                             cs_call *call);

/* For a call that the rank does not wait in: ends the job where a member is known never to make it. */
void cs_early_watch_call(const cs_call *call);

#endif
