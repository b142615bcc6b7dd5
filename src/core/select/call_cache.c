#include "core/select/call_cache.h"

#include <wchar.h>

#include "call/describe.h"
#include "call/flow.h"
#include "check/memory/memory.h"

/* The calls whose lists have a block for each member get fewer entries on a large communicator, so that
 * memory stays in proportion to the program's. */
static uint64_t entries_for(const cs_workspace *workspace, const cs_team *team, const cs_arguments *arguments)
{
    enum { MEMBERS_IN_ALL = 16384, LEAST_ENTRIES = 2 };
    if (team->size <= MEMBERS_IN_ALL / CS_CALL_CACHE_ENTRIES || !cs_describe_lists_all(team, arguments))
        return (uint64_t)workspace->usable_entries;
    return (uint64_t)cs_max(LEAST_ENTRIES, cs_min(MEMBERS_IN_ALL / team->size, workspace->usable_entries));
}

/* In a full cache several new calls in a row take the same entry. So calls that never come again displace few
 * others, and of a loop that is too long for the cache, a part stays. */
uint8_t cs_call_cache_search(cs_workspace *workspace, const cs_team *team, const cs_arguments *arguments,
                             uint32_t tag)
{
    enum { CALLS_PER_ENTRY = 8 };
    const wchar_t *found = wmemchr(workspace->call_tags, (wchar_t)tag, CS_CALL_CACHE_ENTRIES);
    if (found)
        return (uint8_t)(found - workspace->call_tags);
    const uint64_t calls = workspace->new_calls++, entries = entries_for(workspace, team, arguments);
    const uint64_t index = calls < entries ? calls : calls / CALLS_PER_ENTRY % entries;
    workspace->call_tags[index] = (wchar_t)tag;
    return (uint8_t)index;
}

typedef int __attribute__((may_alias)) word;

static inline bool same_words(const word *kept, const word *given, size_t bytes)
{
    if (!kept || !given)
        return !kept;
    int differences = 0;
    for (size_t index = 0; index < bytes / sizeof(word); index++)
        differences |= kept[index] ^ given[index];
    return !differences;
}

static inline bool same_scalars(const cs_side *kept, const cs_side *given)
{
    return kept->buffer == given->buffer && kept->count == given->count && kept->type == given->type;
}

/* Equal counts show that the other arrays hold something, and may be read. */
static CS_INLINE bool same_arrays(const cs_arguments *form, const cs_side *kept, const cs_side *given,
                                  size_t length)
{
    return !kept->counts ||
           (same_words(kept->counts, given->counts, length * cs_count_width(form)) &&
            same_words(kept->displacements, given->displacements, length * cs_displacement_width(form)) &&
            (!kept->types ||
             (given->types && memcmp(kept->types, given->types, length * sizeof(MPI_Datatype)) == 0)));
}

static size_t array_length(const cs_call *call)
{
    const cs_team *team = call->channel->team;
    return (size_t)(call->shape->family == CS_REDUCE_SCATTER ? team->local.size : team->remote.size);
}

/* For a call with the same handles. A type that was freed, and made again alike, is the same. */
static bool same_types(cs_cached_call *cached)
{
    const cs_noted_types *noted = &cached->call.derived_types;
    const uint64_t types_freed = atomic_load_explicit(&cs_types_freed, memory_order_acquire);
    if (cached->types_freed == types_freed)
        return true;
    if (noted->count > CS_NOTED_TYPES)
        return false;
    for (int index = 0; index < noted->count; index++) {
        const cs_type *type;
        if (cs_type_find(noted->handles[index], &type) != CS_TYPE_OK || type->serial != noted->serials[index])
            return false;
    }
    cached->types_freed = types_freed;
    return true;
}

bool cs_call_cache_hit(cs_cached_call *cached)
{
    cs_call *call = &cached->call;
    const cs_arguments *kept = &cached->arguments, *given = call->arguments;
    /* The scalars come first: they decide which arrays are significant. */
    if (cached->channel == call->channel->id && cached->endpoints == call->channel->endpoints &&
        kept->kind == given->kind && cs_is_large(kept) == cs_is_large(given) && kept->root == given->root &&
        kept->op == given->op && same_scalars(&kept->send, &given->send) &&
        same_scalars(&kept->receive, &given->receive) &&
        same_arrays(given, &kept->send, &given->send, array_length(call)) &&
        same_arrays(given, &kept->receive, &given->receive, array_length(call)) && same_types(cached)) {
        call->unchecked = cached->unchecked;
        return !cs_memory_is_checked || cs_memory_check(call);
    }

    return false;
}

static const void *copy_array(char **scratch, const void *array, size_t bytes)
{
    void *copy = array ? memcpy(*scratch, array, bytes) : NULL;
    *scratch += bytes;
    return copy;
}

/* Copies the argument arrays of one side. False for an Alltoallw side without data, which is not cached. */
static bool keep_side(const cs_arguments *form, cs_side *kept, const cs_flow *flow, bool was_read,
                      size_t length, char **scratch)
{
    const cs_side given = *kept;
    kept->types =
        copy_array(scratch, was_read && flow->bytes ? given.types : NULL, length * sizeof(MPI_Datatype));
    kept->counts = copy_array(scratch, was_read ? given.counts : NULL, length * cs_count_width(form));
    kept->displacements = copy_array(scratch, was_read && flow->bytes ? given.displacements : NULL,
                                     length * cs_displacement_width(form));
    return !was_read || flow->bytes || flow->shape->spread != CS_TYPED;
}

void cs_call_cache_store(cs_cached_call *cached)
{
    const cs_call *call = &cached->call;
    const bool reduces = call->shape->family == CS_REDUCE_SCATTER;
    const uint32_t transient = CS_NO_MEMORY | CS_NO_STAGING | CS_DEVICE_MEMORY;
    /* Checking results, and learning another group's counts, both change the call as it runs. */
    if (!call->described || !call->workspace || call->fault.severity || (call->own.flags & transient) ||
        cs_settings->check.results || (reduces && cs_team_is_inter(call->channel->team)))
        return;
    cached->arguments = *call->arguments;
    char *scratch = cs_describe_spare_scratch(call);
    const size_t length = array_length(call);
    const bool sends_apart = call->send.count && call->send.blocks != call->receive.blocks;
    if (!keep_side(call->arguments, &cached->arguments.send, &call->send, sends_apart, length, &scratch) ||
        !keep_side(call->arguments, &cached->arguments.receive, &call->receive, call->receive.count, length,
                   &scratch))
        return;
    cached->channel = call->channel->id;
    cached->endpoints = call->channel->endpoints;
    cached->unchecked = call->unchecked;
}
