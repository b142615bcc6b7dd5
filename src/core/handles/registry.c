#include "core/handles/registry.h"

#include <pthread.h>
#include <utlist.h>

#include "agree/bootstrap.h"
#include "agree/notification.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/real.h"
#include "core/handles/requests.h"

static struct {
    atomic_bool running;
    int key;
    _Atomic uint64_t deletions; /* handles are reused, so each one empties the threads' caches */
    pthread_mutex_t lock;
    cs_communicator *living, *deleted;
    cs_communicator *job;
    atomic_int count; /* of the living */
} registry = {.deletions = 1, .lock = PTHREAD_MUTEX_INITIALIZER};

enum { CACHED = 4 };

static _Thread_local struct {
    uint64_t deletions;
    unsigned next;
    MPI_Comm handles[CACHED];
    cs_communicator *states[CACHED];
} cache;

_Thread_local const void *cs_constructor_caller;
static _Thread_local cs_duplication *duplicating;

/* A call of cs_registry_free that a thread is in. */
typedef struct freeing_call {
    struct freeing_call *outer;
    MPI_Comm comm;
    cs_communicator *communicator;
    bool is_deleted; /* collshim's attribute */
} freeing_call;

static _Thread_local freeing_call *freeing;

/* The last one that was released. An allocation of this size makes glibc sort out all of its small chunks. */
static cs_communicator *_Atomic spare;

/* Zeroed; NULL without memory. */
static cs_communicator *allocate(void)
{
    cs_communicator *communicator = atomic_exchange(&spare, NULL);
    return communicator ? memset(communicator, 0, sizeof *communicator) : calloc(1, sizeof *communicator);
}

static void enlist(cs_communicator *communicator, uint64_t id, cs_team *team)
{
    communicator->channel.id = id;
    communicator->channel.team = team;
    communicator->last_kind = CS_KIND_Comm_free;
    communicator->references = 1;
    communicator->origin = cs_constructor_caller ? cs_site_find(cs_constructor_caller) : NULL;
    pthread_mutex_lock(&registry.lock);
    DL_PREPEND(registry.living, communicator);
    cs_add_if_threaded(&registry.count, 1);
    pthread_mutex_unlock(&registry.lock);
}

/* All members count the same calls. */
static uint64_t next_child_id(cs_communicator *parent)
{
    return cs_mix(parent->channel.id, ++parent->children);
}

/* Until the program names it, a communicator goes by how it was made: "MPI_Comm_split(MPI_COMM_WORLD)". */
static void name_after(cs_communicator *communicator, cs_kind kind, const cs_communicator *parent)
{
    const char *call = cs_kind_name(kind);
    const size_t length = parent ? strlen(parent->name) : 0; /* once, since another thread may rename it */
    const bool fits = parent && strlen(call) + length + sizeof "()" <= sizeof communicator->name;
    char *end = stpcpy(stpcpy(communicator->name, call), "(");
    stpcpy(fits ? mempcpy(end, parent->name, length) : stpcpy(end, "..."), ")");
}

static int copy_attribute(MPI_Comm comm, int key, void *extra, void *value, void *copy, int *copied)
{
    (void)comm, (void)key, (void)extra;
    cs_communicator *parent = value;
    *copied = duplicating && parent == duplicating->parent;
    if (!*copied)
        return MPI_SUCCESS;
    duplicating->parent = NULL;
    cs_communicator *child;
    while (!(child = allocate()))
        cs_await_memory();
    name_after(child, duplicating->kind, parent);
    child->channel = duplicating->channel;
    enlist(child, child->channel.id, cs_team_share(child->channel.team));
    *(void **)copy = child;
    return MPI_SUCCESS;
}

cs_communicator *cs_registry_add_file(cs_communicator *parent, const char *path)
{
    const uint64_t id = next_child_id(parent);
    cs_communicator *file = allocate();
    if (!file || !(file->path = strdup(path))) {
        free(file);
        return NULL;
    }
    /* Where a path is too long for the board, its end says most. */
    const size_t length = strlen(path), shown = sizeof file->name - sizeof "...";
    snprintf(file->name, sizeof file->name, "%s%s", length > shown ? "..." : "",
             path + (length > shown ? length - shown : 0));
    enlist(file, id, cs_team_share(parent->channel.team));
    file->last_kind = CS_KIND_File_close;
    return file;
}

void cs_registry_remove(cs_communicator *communicator)
{
    pthread_mutex_lock(&registry.lock);
    DL_DELETE(registry.living, communicator);
    cs_add_if_threaded(&registry.count, -1);
    DL_PREPEND(registry.deleted, communicator);
    pthread_mutex_unlock(&registry.lock);
}

/* MPICH may call this from its progress engine, so what needs MPI is left to the sweep. */
static int delete_attribute(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)extra;
    if (!registry.running)
        return MPI_SUCCESS;
    registry.deletions++;
    if (freeing && freeing->communicator == value)
        freeing->is_deleted = true;
    else
        cs_registry_remove(value);
    return MPI_SUCCESS;
}

static cs_communicator *form(MPI_Comm comm, cs_kind kind, const cs_communicator *parent)
{
    cs_communicator *communicator = allocate();
    uint64_t id;
    cs_team *team = cs_team_form(comm, parent ? parent->channel.team : NULL, communicator != NULL, &id);
    if (!team || !communicator) {
        free(communicator);
        return NULL;
    }
    name_after(communicator, kind, parent);
    enlist(communicator, id, team);
    return communicator;
}

cs_communicator *cs_registry_add(MPI_Comm comm, cs_kind kind, const cs_communicator *parent)
{
    cs_communicator *communicator = form(comm, kind, parent);
    if (communicator)
        PMPI_Comm_set_attr(comm, registry.key, communicator);
    return communicator;
}

void cs_registry_add_child(MPI_Comm comm, cs_kind kind, cs_communicator *parent, bool all_came)
{
    if (!all_came || !cs_bootstrap_serves_children(&parent->channel)) {
        if (comm != MPI_COMM_NULL)
            cs_registry_add(comm, kind, parent);
        return;
    }
    cs_channel channel = {.id = next_child_id(parent)};
    cs_communicator *child = comm == MPI_COMM_NULL ? NULL : allocate();
    if (!cs_bootstrap_child(&parent->channel, comm, child ? &channel : NULL) || !child) {
        free(child);
        return;
    }
    child->channel = channel;
    name_after(child, kind, parent);
    enlist(child, channel.id, channel.team);
    PMPI_Comm_set_attr(comm, registry.key, child);
}

static cs_communicator *add_builtins(void)
{
    cs_communicator *world = cs_registry_add(MPI_COMM_WORLD, CS_KIND_Comm_dup, NULL);
    if (!world)
        return NULL;
    cs_registry_rename(world, "MPI_COMM_WORLD");
    cs_communicator *self = cs_registry_add(MPI_COMM_SELF, CS_KIND_Comm_dup, NULL);
    if (self)
        cs_registry_rename(self, "MPI_COMM_SELF");
    return world;
}

/* The private world gets no attribute, since collshim's own calls on it must pass through. */
bool cs_registry_start(bool has_world)
{
    PMPI_Comm_create_keyval(copy_attribute, delete_attribute, &registry.key, NULL);
    registry.job = has_world ? add_builtins() : form(cs_world.comm, CS_KIND_Comm_dup, NULL);
    if (!registry.job) {
        PMPI_Comm_free_keyval(&registry.key);
        return false;
    }
    if (!has_world)
        cs_registry_rename(registry.job, "mpi://WORLD");
    cs_registry_retain(registry.job);
    registry.running = true;
    return true;
}

bool cs_registry_open_world(void)
{
    return add_builtins() != NULL;
}

/* MPI_COMM_SELF is losing its attributes already. */
void cs_registry_close_world(cs_place place)
{
    cs_communicator *world = cs_registry_find(MPI_COMM_WORLD);
    world->last_kind = CS_KIND_Finalize;
    world->last_place = place;
    PMPI_Comm_delete_attr(MPI_COMM_WORLD, registry.key);
    cs_registry_sweep();
}

cs_communicator *cs_registry_job(void)
{
    return registry.running ? registry.job : NULL;
}

bool cs_registry_running(void)
{
    return registry.running;
}

static cs_communicator *ask_library(MPI_Comm comm)
{
    cs_communicator *communicator;
    int found = 0;
    if (!registry.running || comm == MPI_COMM_NULL || !comm)
        return NULL;
    for (const freeing_call *call = freeing; call; call = call->outer)
        if (call->comm == comm)
            return call->communicator;
    PMPI_Comm_get_attr(comm, registry.key, &communicator, &found);
    if (!found)
        return NULL;
    unsigned entry = cache.next++ % CACHED;
    cache.handles[entry] = comm;
    cache.states[entry] = communicator;
    return communicator;
}

cs_communicator *cs_registry_find(MPI_Comm comm)
{
    const uint64_t deletions = atomic_load_explicit(&registry.deletions, memory_order_acquire);
    if (cache.deletions != deletions) {
        memset(&cache, 0, sizeof cache);
        cache.deletions = deletions;
    }
    for (int entry = 0; entry < CACHED; entry++)
        if (cache.handles[entry] == comm)
            return cache.states[entry];
    return ask_library(comm);
}

int cs_registry_count(const cs_site *origin)
{
    if (!origin)
        return atomic_load_explicit(&registry.count, memory_order_relaxed);
    int count = 0;
    pthread_mutex_lock(&registry.lock);
    for (const cs_communicator *communicator = registry.living; communicator;
         communicator = communicator->next)
        count += communicator->origin == origin;
    pthread_mutex_unlock(&registry.lock);
    return count;
}

cs_communicator *cs_registry_retain_id(uint64_t id)
{
    cs_communicator *communicator;
    pthread_mutex_lock(&registry.lock);
    DL_SEARCH_SCALAR(registry.living, communicator, channel.id, id);
    if (communicator)
        cs_registry_retain(communicator);
    pthread_mutex_unlock(&registry.lock);
    return communicator;
}

void cs_registry_begin_duplicate(cs_duplication *duplication, cs_communicator *parent, cs_kind kind,
                                 bool all_came)
{
    *duplication = (cs_duplication){.outer = duplicating, .parent = parent, .kind = kind};
    if (parent)
        duplication->channel = (cs_channel){.id = next_child_id(parent), .team = parent->channel.team};
    if (parent && all_came && cs_bootstrap_serves_children(&parent->channel))
        cs_bootstrap_duplicate(&parent->channel, &duplication->channel);
    duplicating = duplication;
}

void cs_registry_end_duplicate(cs_duplication *duplication)
{
    if (duplication->parent)
        cs_channel_detach(&duplication->channel);
    duplicating = duplication->outer;
}

static void end_freeing(const freeing_call *call)
{
    freeing = call->outer;
    if (call->is_deleted)
        cs_registry_remove(call->communicator);
    cs_registry_sweep();
}

int cs_registry_free(cs_communicator *communicator, MPI_Comm *comm, int (*real)(MPI_Comm *))
{
    __attribute__((cleanup(end_freeing))) freeing_call call = {freeing, *comm, communicator, false};
    freeing = &call;
    communicator->is_freed = true;
    return real(comm);
}

void cs_registry_rename(cs_communicator *communicator, const char *name)
{
    cs_text_copy(communicator->name, sizeof communicator->name, name);
    cs_board_rename(communicator->channel.id, communicator->name);
    if (communicator->comm_stats)
        cs_trace_comm_rename(communicator->comm_stats, name);
}

static cs_communicator *take_first(cs_communicator **list)
{
    pthread_mutex_lock(&registry.lock);
    cs_communicator *communicator = *list;
    if (communicator)
        DL_DELETE(*list, communicator);
    pthread_mutex_unlock(&registry.lock);
    return communicator;
}

void cs_registry_retain(cs_communicator *communicator)
{
    cs_add_if_threaded(&communicator->references, 1);
}

void cs_registry_release(cs_communicator *communicator)
{
    if (cs_add_if_threaded(&communicator->references, -1) > 0)
        return;
    cs_team_release(communicator->channel.team);
    free(communicator->adaptation.classes);
    free(communicator->path);
    free(communicator->topology.graph);
    free(atomic_exchange(&spare, communicator));
}

void cs_registry_hold_channel(cs_communicator *communicator)
{
    cs_add_if_threaded(&communicator->channel_holds, 1);
}

void cs_registry_release_channel(cs_communicator *communicator)
{
    if (cs_add_if_threaded(&communicator->channel_holds, -1) >= 0)
        return;
    if (cs_checks_are_on())
        cs_notifications_forget(&communicator->channel);
    cs_channel_detach(&communicator->channel);
}

static void let_go(cs_communicator *communicator)
{
    cs_channel *channel = &communicator->channel;
    cs_channel_count_calls(channel, 1);
    communicator->is_gone = true;
    if (cs_settings->check.calls != CS_CHECK_NONE)
        cs_notify_call(channel, communicator->last_kind, communicator->last_place, true);
    if (communicator->comm_stats)
        cs_trace_comm_close(communicator->comm_stats);
    cs_registry_release_channel(communicator);
    cs_registry_release(communicator);
    cs_requests_tidy();
}

void cs_registry_sweep(void)
{
    for (cs_communicator *communicator; (communicator = take_first(&registry.deleted));)
        let_go(communicator);
}

void cs_registry_stop(cs_kind kind, cs_place place)
{
    registry.running = false;
    registry.deletions++;
    cs_registry_sweep();
    for (cs_communicator *communicator; (communicator = take_first(&registry.living));) {
        communicator->last_kind = kind;
        communicator->last_place = place;
        let_go(communicator);
    }
    cs_registry_release(registry.job);
}
