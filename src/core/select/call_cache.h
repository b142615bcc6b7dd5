/* The call cache. Programs repeat their calls, so a workspace keeps the descriptions of recent ones. A call
 * whose arguments are the same in every value takes over the description, and all that followed from it, in
 * place of making its own. Any entry may hold any call, so that the addresses of a run do not decide its
 * speed.
 */
#ifndef CS_CORE_SELECT_CALL_CACHE_H
#define CS_CORE_SELECT_CALL_CACHE_H

#include "base/hash.h"
#include "core/select/select.h"

typedef struct {
    cs_call call;
    cs_cached_selection selection;
    cs_event event;  /* of the last call; without a choice where there is none */
    int64_t largest; /* and what that call agreed on */
    uint32_t flags;
    uint32_t brief_ticks, untimed_calls; /* see cs_step_skips_clock */
    uint64_t serial;                     /* grows with each description */
    /* What the description was made from. */
    uint64_t channel; /* 0: it may not be taken over */
    const cs_endpoint *endpoints;
    uint64_t types_freed;
    cs_arguments arguments; /* its arrays are copies, or NULL where they were not read */
    const char *unchecked;
} cs_cached_call;

/* A hash of the call's site and scalar arguments. One Python line is the site of all that a solver calls. */
static inline uint32_t cs_call_cache_tag(const cs_channel *channel, const cs_arguments *arguments,
                                         const cs_site *site)
{
    const cs_side *send = &arguments->send, *receive = &arguments->receive;
    const uint64_t handles = (uintptr_t)send->type + 3 * (uintptr_t)receive->type + (uintptr_t)arguments->op,
                   buffers = (uintptr_t)send->buffer + 3 * (uintptr_t)receive->buffer,
                   numbers = (uint64_t)send->count + ((uint64_t)receive->count << 20) +
                             ((uint64_t)arguments->root << 40) + ((uint64_t)arguments->kind << 56);
    const uint64_t key =
        (handles + (uintptr_t)site + numbers * CS_GOLDEN) * CS_GOLDEN + buffers + channel->id;
    return (uint32_t)(key * CS_GOLDEN >> 32);
}

/* The index of the entry that has the tag, or else of one that now gets it. */
uint8_t cs_call_cache_search(cs_workspace *workspace, const cs_team *team, const cs_arguments *arguments,
                             uint32_t tag);

/* The cache entry that a call with these arguments would have left, with `workspace` and `scratch` set. NULL
 * without memory. */
static inline cs_cached_call *cs_call_cache_entry(cs_workspace *workspace, const cs_channel *channel,
                                                  const cs_arguments *arguments, const cs_site *site)
{
    if (!cs_buffer_reserve(&workspace->call_cache, CS_CALL_CACHE_ENTRIES * sizeof(cs_cached_call)))
        return NULL;
    const uint32_t tag = cs_call_cache_tag(channel, arguments, site);
    uint8_t *guess = &workspace->call_guesses[tag >> 24];
    if (workspace->call_tags[*guess] != (wchar_t)tag)
        *guess = cs_call_cache_search(workspace, channel->team, arguments, tag);
    const int index = *guess;
    cs_cached_call *cached = (cs_cached_call *)workspace->call_cache.start + index;
    cached->call.workspace = workspace;
    cached->call.scratch = &workspace->block_lists[index];
    return cached;
}

/* Makes a cache entry of any content one without a workspace. */
static inline cs_cached_call *cs_call_cache_blank(cs_cached_call *cached)
{
    cached->channel = 0;
    cached->serial = cached->untimed_calls = 0;
    cached->selection.choice = NULL;
    cached->call.workspace = NULL;
    cached->call.scratch = NULL;
    return cached;
}

/* Whether the entry's description was made from the same arguments as cached->call now has. */
bool cs_call_cache_hit(cs_cached_call *cached);

/* Before cached->call is described anew. */
static inline void cs_call_cache_invalidate(cs_cached_call *cached)
{
    cached->channel = 0;
    cached->serial++;
    cached->untimed_calls = 0;
    cached->types_freed = cs_types_freed;
    cached->selection.largest = -1;
    cached->event.choice = NULL;
}

/* Once cached->call is described and prepared. */
void cs_call_cache_store(cs_cached_call *cached);

#endif
