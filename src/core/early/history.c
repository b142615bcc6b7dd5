#include "core/early/history.h"

#include "base/memory.h"
#include "call/kept.h"
#include "check/watchdog/watchdog.h"

/* Calls with equal arguments share one. */
struct cs_early_description {
    cs_kept_call kept;
    const cs_cached_call *source;
    uint64_t serial;
    int references;
};

static void free_description(cs_early_description *description)
{
    if (description)
        free(description->kept.blocks.start);
    free(description);
}

static void release(cs_early_history *history, cs_early_description **description)
{
    cs_early_description *held = *description;
    *description = NULL;
    if (!held || --held->references)
        return;
    cs_call_release_types(&held->kept.call);
    free_description(history->spare);
    history->spare = held;
}

static inline void clear(cs_early_history *history, cs_early_entry *entry)
{
    cs_brief_call_clear(&entry->brief);
    if (entry->description)
        release(history, &entry->description);
}

static int64_t capacity_of(const cs_pool_buffer *buffer)
{
    return INT64_C(2) * CS_KIB << buffer->size_class;
}

void cs_early_history_reclaim(cs_early_history *history, uint64_t finished)
{
    while (history->buffers && history->reclaimed < finished) {
        cs_early_entry *entry = cs_early_entry_of(history, ++history->reclaimed);
        if (!entry->buffer)
            continue;
        history->buffers--;
        history->buffer_bytes -= capacity_of(entry->buffer);
        cs_pool_give_back(entry->buffer);
        entry->buffer = NULL;
    }
}

void cs_early_history_pass(cs_early_history *history, uint64_t last)
{
    cs_early_history_reclaim(history, last);
    history->judged = last > history->judged ? last : history->judged;
}

/* Asking how far the others are takes a line from each, so it is done for several buffers at once. */
cs_pool_buffer *cs_early_history_take_buffer(cs_early_history *history, uint64_t number, int64_t bytes)
{
    enum { BUFFERS_PER_LOOK = 8, BYTES_BEFORE_LOOKING = 64 * CS_KIB, SHARE_PER_HELD = 8 };
    const cs_channel *channel = &history->communicator->channel;
    cs_early_history_reclaim(history, channel->early.met);
    if (history->buffers &&
        (history->buffers % BUFFERS_PER_LOOK == 0 || history->buffer_bytes > BYTES_BEFORE_LOOKING))
        cs_early_history_reclaim(history, cs_early_finished_by_all(channel));
    const bool may_hold = history->buffer_bytes + bytes <= cs_segment_share_bytes() / SHARE_PER_HELD;
    cs_pool_buffer *buffer = may_hold ? cs_pool_take(bytes) : NULL;
    if (!buffer)
        return NULL;
    if (!history->buffers++)
        history->reclaimed = number - 1;
    history->buffer_bytes += capacity_of(buffer);
    return cs_early_entry_of(history, number)->buffer = buffer;
}

void cs_early_history_add(cs_early_history *history, const cs_call *call)
{
    cs_early_entry *entry = cs_early_entry_of(history, call->channel->early.posted + 1);
    clear(history, entry);
    __builtin_prefetch(&cs_early_entry_of(history, call->channel->early.posted + 2)->brief, 1);
    entry->sequence = call->sequence;
    entry->site = call->site;
    history->agreements = call->channel->agreements;
}

/* Its call is yet to be set. */
static cs_early_description *new_description(cs_early_history *history, const cs_cached_call *source)
{
    cs_early_description *made = history->spare;
    history->spare = NULL;
    if (!made) {
        made = cs_must_allocate(sizeof *made);
        made->kept.blocks = (cs_buffer){0};
    }
    made->source = source && source->call.workspace ? source : NULL;
    made->serial = source ? source->serial : 0;
    made->references = 1;
    return made;
}

void cs_early_history_keep(cs_early_history *history, const cs_cached_call *cached)
{
    cs_early_entry *entry = cs_early_entry_of(history, cached->call.channel->early.posted);
    if (cs_brief_call_keep(&entry->brief, &cached->call))
        return;
    cs_early_description **recent =
        &history->recent[(uintptr_t)cached / sizeof *cached % CS_LENGTH(history->recent)];
    if (!*recent || (*recent)->source != cached || (*recent)->serial != cached->serial) {
        release(history, recent);
        cs_kept_call *kept = &(*recent = new_description(history, cached))->kept;
        cs_call_keep(&kept->call, &kept->arguments, &kept->blocks, &cached->call);
    }
    (*recent)->references++;
    entry->description = *recent;
}

bool cs_early_history_recall(cs_early_history *history, uint64_t number, const cs_call *current,
                             cs_call *call)
{
    cs_early_entry *entry = cs_early_entry_of(history, number);
    if (entry->brief.type && !entry->description) {
        entry->description = new_description(history, NULL);
        cs_brief_call_expand(&entry->brief, &entry->description->kept, history->communicator);
    }
    if (entry->description)
        *call = entry->description->kept.call;
    else if (current && current->sequence == entry->sequence)
        *call = *current;
    else
        return false;
    call->sequence = entry->sequence;
    call->site = entry->site;
    return true;
}

void cs_early_watch_call(const cs_call *call)
{
    cs_call_watchdog watchdog;
    cs_watchdog_begin(&watchdog, call);
    watchdog.only_polls = true;
    watchdog.started = cs_seconds();
    if (!cs_watchdog_keep_waiting(&watchdog.base))
        cs_watchdog_conclude(&watchdog);
}

cs_early_history *cs_early_history_new(cs_communicator *communicator, int length)
{
    const size_t bytes = sizeof(cs_early_history) + (size_t)length * sizeof(cs_early_entry);
    cs_early_history *history = memset(cs_must_allocate(bytes), 0, bytes);
    history->communicator = communicator;
    history->length = length;
    cs_registry_retain(communicator);
    cs_registry_hold_channel(communicator);
    return history;
}

void cs_early_history_free(cs_early_history *history)
{
    for (int index = 0; index < history->length; index++)
        clear(history, &history->entries[index]);
    for (size_t index = 0; index < CS_LENGTH(history->recent); index++)
        release(history, &history->recent[index]);
    free_description(history->spare);
    cs_registry_release_channel(history->communicator);
    cs_registry_release(history->communicator);
    free(history);
}
