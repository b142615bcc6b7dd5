#include "check/memory/verdicts.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/readable.h"
#include "base/threads.h"

enum { SET_BITS = 10, WAYS = 4 };

typedef struct {
    uint64_t key;
    uintptr_t anchor, low, high;
    cs_verdict_scope scope;
    cs_buffer_verdict verdict;
    cs_fault *fault;
} entry;

/* The newest first. */
typedef entry entry_set[WAYS];

static entry_set *sets;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

bool cs_verdicts_start(void)
{
    return (sets = calloc(1 << SET_BITS, sizeof *sets)) != NULL;
}

/* A verdict stands in two sets: its address's, since a wrapper has one site for many buffers, and its site's,
 * for a buffer that moves through an array. */
static entry *set_for(uint64_t key, uintptr_t address)
{
    return sets[(key + address) * CS_GOLDEN >> (64 - SET_BITS)];
}

static void insert(entry *set, entry made, const cs_fault *fault)
{
    if (made.verdict == CS_BUFFER_WRONG) {
        if (!(made.fault = malloc(sizeof *fault)))
            return;
        *made.fault = *fault;
    }
    free(set[WAYS - 1].fault);
    memmove(set + 1, set, (WAYS - 1) * sizeof *set);
    set[0] = made;
}

void cs_verdict_keep(uint64_t key, const cs_buffer_span *span, const cs_verdict_scope *scope,
                     cs_buffer_verdict verdict, const cs_fault *fault)
{
    const entry made = {key, span->anchor, span->low, span->high, *scope, verdict, NULL};
    pthread_mutex_lock(&lock);
    insert(set_for(key, span->anchor), made, fault);
    if (scope->period)
        insert(set_for(key, 0), made, fault);
    pthread_mutex_unlock(&lock);
}

static bool covers(const entry *kept, const cs_buffer_span *span)
{
    const cs_verdict_scope *scope = &kept->scope;
    if (!scope->period)
        return kept->low == span->low && kept->high == span->high;
    if (kept->verdict == CS_BUFFER_SOUND ? span->low < scope->start || span->high > scope->end
                                         : span->anchor < scope->start || span->anchor >= scope->end)
        return false;
    return span->anchor == kept->anchor || scope->period == 1 ||
           (int64_t)(span->anchor - kept->anchor) % scope->period == 0;
}

/* A key with a witness holds the depth of the stack, so the witness lies in a calling frame. */
static const entry *find(const entry *set, uint64_t key, const cs_buffer_span *span)
{
    for (const entry *kept = set; kept < set + WAYS; kept++)
        if (kept->key == key && covers(kept, span) &&
            (!kept->scope.witness || cs_word_at(kept->scope.witness) == kept->scope.value))
            return kept;
    return NULL;
}

bool cs_verdict_recall(uint64_t key, const cs_buffer_span *span, cs_buffer_verdict *verdict, cs_fault *fault)
{
    cs_lock_if_threaded(&lock);
    const entry *kept = find(set_for(key, span->anchor), key, span);
    if (!kept)
        kept = find(set_for(key, 0), key, span);
    if (kept)
        *verdict = kept->verdict;
    if (kept && kept->fault)
        *fault = *kept->fault;
    cs_unlock_if_threaded(&lock);
    return kept != NULL;
}
