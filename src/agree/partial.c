#include "agree/partial.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/map.h"
#include "base/memory.h"

struct cs_partial {
    cs_map_entry entry;
    cs_iheader total;
    atomic_int missing; /* negative until this rank opens the sum */
    bool is_closed;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_map incomplete;

static cs_partial *find_or_begin(uint64_t key)
{
    cs_partial *partial = cs_map_find(&incomplete, key);
    if (partial)
        return partial;
    partial = cs_must_allocate(sizeof *partial);
    *partial = (cs_partial){0};
    while (!cs_map_add(&incomplete, &partial->entry, key))
        cs_await_memory();
    return partial;
}

static cs_partial *add(uint64_t key, const cs_iheader *header, int expected)
{
    pthread_mutex_lock(&lock);
    cs_partial *partial = find_or_begin(key);
    cs_iheader_merge(&partial->total, header);
    partial->missing += expected - 1;
    if (partial->missing == 0) {
        cs_map_remove(&incomplete, &partial->entry);
        if (partial->is_closed) {
            free(partial);
            partial = NULL;
        }
    }
    pthread_mutex_unlock(&lock);
    return partial;
}

void cs_partial_add(uint64_t key, const cs_iheader *header)
{
    add(key, header, 0);
}

cs_partial *cs_partial_open(uint64_t key, const cs_iheader *own, int count)
{
    return add(key, own, count);
}

const cs_iheader *cs_partial_total(const cs_partial *partial)
{
    return partial->missing ? NULL : &partial->total;
}

void cs_partial_close(cs_partial *partial)
{
    pthread_mutex_lock(&lock);
    partial->is_closed = true;
    if (!partial->missing)
        free(partial);
    pthread_mutex_unlock(&lock);
}

void cs_partials_stop(void)
{
    for (cs_partial *partial; (partial = cs_map_take(&incomplete));)
        free(partial);
}
