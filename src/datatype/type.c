#include "datatype/type.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/threads.h"
#include "datatype/basic.h"
#include "datatype/bulk.h"
#include "datatype/cache.h"
#include "datatype/contents.h"
#include "datatype/decode.h"
#include "datatype/processor.h"
#include "datatype/recipe.h"

enum { NAME_BYTES = 192, KEPT_TYPES = 512 };

typedef struct {
    cs_type type;
    atomic_int references;
    atomic_bool is_freed, is_watched;
    _Atomic cs_type_status status;
    char *_Atomic name;               /* NULL unless it was kept */
    atomic_uint ops_asked, ops_taken; /* a bit for each operation's number */
    cs_recipe recipe;
} entry;

/* Many programs make a type, use it once and free it, again and again. Those that have a recipe stay here, by
 * its hash, for the next type that has the same. Each holds a reference, and calls that await their verdicts
 * may hold more. */
static entry *_Atomic kept[KEPT_TYPES];

/* Guards all below, and the calls on `self`. The delete callback must never take it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static MPI_Comm self;
static uint64_t last_serial;
static entry *named[CS_BASIC_LIMIT]; /* never freed by the program, so they need no attribute */

int cs_types_keyval = MPI_KEYVAL_INVALID;
_Atomic uint64_t cs_types_freed;
atomic_bool cs_watched_types_were_freed;

static entry *entry_of(const cs_type *type)
{
    return (entry *)type;
}

void cs_type_retain(const cs_type *type)
{
    cs_add_if_threaded(&entry_of(type)->references, 1);
}

static void release(entry *held)
{
    if (!held || cs_add_if_threaded(&held->references, -1) > 0)
        return;
    free(held->name);
    cs_type_discard(&held->type);
    free(held);
}

void cs_type_release(const cs_type *type)
{
    release(entry_of(type));
}

static char *spelling_of(const cs_type *type)
{
    char text[NAME_BYTES];
    cs_type_spell(type->handle, text, sizeof text);
    return strdup(text);
}

void cs_type_keep(const cs_type *type)
{
    cs_type_retain(type);
    if (entry_of(type)->name)
        return;
    char *name = spelling_of(type), *none = NULL;
    if (!atomic_compare_exchange_strong(&entry_of(type)->name, &none, name))
        free(name);
}

void cs_type_spell_again(MPI_Datatype handle)
{
    const cs_type *type = handle ? cs_cache_find(handle) : NULL;
    if (!type || !entry_of(type)->name)
        return;
    free(atomic_exchange(&entry_of(type)->name, spelling_of(type))); /* nobody reads it before the free */
}

void cs_type_name(const cs_type *type, char *text, size_t capacity)
{
    if (entry_of(type)->is_freed)
        snprintf(text, capacity, "%s",
                 entry_of(type)->name ? entry_of(type)->name : "a type that has been freed");
    else
        cs_type_spell(type->handle, text, capacity);
}

static int forget(MPI_Datatype handle, int key, void *value, void *extra)
{
    (void)handle;
    (void)key;
    (void)extra;
    const cs_type *type = value;
    entry *freed = entry_of(type);
    freed->is_freed = true;
    if (freed->is_watched)
        cs_watched_types_were_freed = true;
    cs_grow_if_threaded(&cs_types_freed, 1);
    cs_cache_remove(type->handle);
    const bool is_like_others =
        freed->recipe.length && !freed->is_watched && !(freed->name && freed->name[0] == '"');
    release(is_like_others ? atomic_exchange(&kept[freed->recipe.hash % KEPT_TYPES], freed) : freed);
    return MPI_SUCCESS;
}

bool cs_types_start(MPI_Comm private_self)
{
    self = private_self;
    cs_vectors_in_use = cs_vectors_best();
    cs_bulk_start();
    return PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget, &cs_types_keyval, NULL) == MPI_SUCCESS;
}

void cs_types_stop(void)
{
    cs_cache_clear();
    for (size_t i = 0; i < CS_LENGTH(named); i++) {
        if (named[i])
            cs_type_release(&named[i]->type);
        named[i] = NULL;
    }
    for (size_t i = 0; i < CS_LENGTH(kept); i++)
        release(atomic_exchange(&kept[i], NULL));
    if (cs_types_keyval != MPI_KEYVAL_INVALID)
        PMPI_Type_free_keyval(&cs_types_keyval);
}

static entry *take_kept(MPI_Datatype handle, const cs_recipe *recipe)
{
    entry *found = recipe->length ? atomic_exchange(&kept[recipe->hash % KEPT_TYPES], NULL) : NULL;
    if (!found || !cs_recipes_are_equal(&found->recipe, recipe) ||
        (found->name && cs_has_given_name(handle))) {
        release(found);
        return NULL;
    }
    found->type.handle = handle;
    found->is_freed = false;
    return found;
}

static entry *create(MPI_Datatype handle)
{
    cs_recipe recipe;
    cs_recipe_read(handle, &recipe);
    entry *made = take_kept(handle, &recipe);
    if (made)
        return made;
    if ((made = malloc(sizeof *made)))
        *made = (entry){.references = 1, .recipe = recipe};
    if (!made || !cs_type_decode(handle, &made->type)) {
        free(made);
        return NULL;
    }
    made->type.serial = ++last_serial;
    return made;
}

static entry *attached_to(MPI_Datatype handle)
{
    entry *found = NULL;
    int present = 0;
    if (PMPI_Type_get_attr(handle, cs_types_keyval, &found, &present) != MPI_SUCCESS)
        return NULL;
    if (present)
        return found;
    entry *made = create(handle);
    if (made && PMPI_Type_set_attr(handle, cs_types_keyval, made) != MPI_SUCCESS) {
        cs_type_release(&made->type);
        return NULL;
    }
    return made;
}

/* The calls on types alone raise their errors on the program's handlers, so this one has to come first. */
static bool is_committed(MPI_Datatype handle)
{
    char in = 0;
    char out = 0;
    int position = 0;
    return PMPI_Pack(&in, 0, handle, &out, 1, &position, self) == MPI_SUCCESS;
}

static cs_type_status look_up(MPI_Datatype handle, const cs_type **type)
{
    if (!is_committed(handle))
        return CS_TYPE_UNCOMMITTED;
    int basic = cs_handle_is_predefined(handle) ? cs_basic_find(handle) : -1;
    entry *found = NULL;
    if (basic < 0 || cs_basics[basic].handle != handle)
        found = attached_to(handle);
    else
        found = named[basic] = named[basic] ? named[basic] : create(handle);
    if (!found)
        return CS_TYPE_UNDECODED;
    *type = &found->type;
    cs_cache_insert(*type);
    return found->status;
}

__attribute__((noinline)) static cs_type_status find_slowly(MPI_Datatype handle, const cs_type **type)
{
    pthread_mutex_lock(&lock);
    cs_type_status status = look_up(handle, type);
    pthread_mutex_unlock(&lock);
    return status;
}

cs_type_status cs_type_find(MPI_Datatype handle, const cs_type **type)
{
    if (!handle || handle == MPI_DATATYPE_NULL)
        return CS_TYPE_NULL;
    const cs_type *cached = cs_cache_find(handle);
    if (!cached)
        return find_slowly(handle, type);
    *type = cached;
    return atomic_load_explicit(&entry_of(cached)->status, memory_order_relaxed);
}

const cs_type *cs_type_watch(MPI_Datatype handle)
{
    pthread_mutex_lock(&lock);
    entry *found = attached_to(handle);
    if (found) {
        cs_type_retain(&found->type);
        found->is_watched = true;
    }
    pthread_mutex_unlock(&lock);
    return found ? &found->type : NULL;
}

void cs_type_unwatch(const cs_type *type)
{
    entry_of(type)->is_watched = false;
    cs_type_release(type);
}

bool cs_type_is_freed(const cs_type *type)
{
    return entry_of(type)->is_freed;
}

void cs_type_set_status(const cs_type *type, cs_type_status status)
{
    atomic_store_explicit(&entry_of(type)->status, status, memory_order_relaxed);
    if (status == CS_TYPE_FREED)
        cs_grow_if_threaded(&cs_types_freed, 1);
}

static bool ask_about_op(MPI_Datatype handle, MPI_Op op)
{
    char in = 0;
    char out = 0;
    pthread_mutex_lock(&lock);
    int result = PMPI_Reduce(&in, &out, 0, handle, op, 0, self);
    pthread_mutex_unlock(&lock);
    return result == MPI_SUCCESS;
}

bool cs_type_takes_op(const cs_type *type, MPI_Op op)
{
    int number = cs_op_number(op);
    if (number == 0)
        return op && op != MPI_OP_NULL;
    entry *known = entry_of(type);
    unsigned bit = 1U << number;
    if (!(known->ops_asked & bit)) {
        known->ops_taken |= ask_about_op(type->handle, op) ? bit : 0;
        known->ops_asked |= bit;
    }
    return known->ops_taken & bit;
}
