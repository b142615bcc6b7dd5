#include "transport/terms.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/map.h"
#include "base/memory.h"

struct cs_terms {
    cs_map_entry entry;
    cs_addend total;
    atomic_int missing; /* negative until this rank opens the sum */
    bool is_closed;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_map incomplete;

static cs_terms *find_or_begin(uint64_t key)
{
    cs_terms *terms = cs_map_find(&incomplete, key);
    if (terms)
        return terms;
    terms = cs_must_allocate(sizeof *terms);
    *terms = (cs_terms){0};
    while (!cs_map_add(&incomplete, &terms->entry, key))
        cs_await_memory();
    return terms;
}

static cs_terms *add(uint64_t key, const cs_addend *term, int expected)
{
    pthread_mutex_lock(&lock);
    cs_terms *terms = find_or_begin(key);
    for (int word = 0; word < CS_ADDEND_WORDS; word++)
        terms->total.words[word] += term->words[word];
    if ((terms->missing += expected - 1) == 0) {
        cs_map_remove(&incomplete, &terms->entry);
        if (terms->is_closed) {
            free(terms);
            terms = NULL;
        }
    }
    pthread_mutex_unlock(&lock);
    return terms;
}

void cs_terms_add(uint64_t key, const cs_addend *term)
{
    add(key, term, 0);
}

cs_terms *cs_terms_open(uint64_t key, const cs_addend *own, int count)
{
    return add(key, own, count);
}

const cs_addend *cs_terms_total(const cs_terms *terms)
{
    return terms->missing ? NULL : &terms->total;
}

void cs_terms_close(cs_terms *terms)
{
    pthread_mutex_lock(&lock);
    terms->is_closed = true;
    if (!terms->missing)
        free(terms);
    pthread_mutex_unlock(&lock);
}

void cs_terms_stop(void)
{
    for (cs_terms *terms; (terms = cs_map_take(&incomplete));)
        free(terms);
}
