#include "core/lifetime.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/builtin.h"
#include "base/clock.h"
#include "base/descriptor.h"
#include "base/real.h"
#include "check/watchdog/other_threads.h"
#include "config/variables.h"
#include "core/handles/foreign.h"
#include "core/handles/registry.h"
#include "core/handles/unusable.h"
#include "core/job.h"
#include "core/modex.h"

enum { RETRY_MICROSECONDS = 1000 };

/* One thread of each process claims the start. */
typedef enum { IDLE, CLAIMED, RUNNING, ENDED } job_state;

static struct {
    _Atomic job_state state;
    /* Over the calls that begin and end the world model or a session. The library may run a callback of the
     * program's in them, which may make another. */
    pthread_mutex_t lock;
    bool has_begun; /* MPI has been started, or is being */
    enum { NO_WORLD, WORLD_OPEN, WORLD_CLOSED } world;
    bool awaits_callback; /* the attribute that collshim has set on MPI_COMM_SELF is still there */
    bool owes_end;        /* this process has left the job, and not yet waited for the others */
    atomic_int sessions;  /* the program's, that are open */
    cs_kind last_kind;    /* the latest call that has closed either */
    cs_place last_place;
} lifetime = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static bool claim_start(void)
{
    return atomic_compare_exchange_strong(&lifetime.state, &(job_state){IDLE}, CLAIMED);
}

static void leave_job(void)
{
    if (!atomic_compare_exchange_strong(&lifetime.state, &(job_state){RUNNING}, ENDED))
        return;
    cs_job_leave(lifetime.last_kind, lifetime.last_place);
    lifetime.owes_end = true;
}

static void end_job(void)
{
    leave_job();
    if (!lifetime.owes_end)
        return;
    lifetime.owes_end = false;
    cs_job_end();
}

static void note_closing(cs_kind kind, const void *caller)
{
    lifetime.last_kind = kind;
    if (lifetime.state == RUNNING)
        lifetime.last_place = cs_site_find(caller)->place;
}

#ifdef HAVE_PMPI_SESSION_INIT
static MPI_Session own_session;
static bool has_own_session, is_exiting;
static pid_t starting_process;

static void open_own_session(void)
{
    if (!has_own_session)
        cs_real.Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own_session);
    has_own_session = true;
}

static void close_own_session(void)
{
    if (!has_own_session)
        return;
    has_own_session = false;
    cs_real.Session_finalize(&own_session);
}

static void end_sessions(void)
{
    if (lifetime.sessions || lifetime.world == WORLD_OPEN || (lifetime.world == NO_WORLD && !is_exiting))
        return;
    if (!lifetime.awaits_callback)
        end_job();
    close_own_session();
}

/* A handler of the program's may yet finalize a session. */
static void on_process_exit(void)
{
    if (getpid() != starting_process || pthread_mutex_trylock(&lifetime.lock) != 0)
        return;
    is_exiting = true;
    end_sessions();
    pthread_mutex_unlock(&lifetime.lock);
}

static MPI_Comm communicator_of(const char *process_set, const char *tag)
{
    MPI_Group group;
    MPI_Comm comm;
    PMPI_Group_from_session_pset(own_session, process_set, &group);
    cs_real.Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    PMPI_Group_free(&group);
    return comm;
}

/* Collective over the job, with the claim. */
static void start_from_session(void)
{
    const bool was_alone = cs_threads_before_init();
    cs_fd_reserve_standard();
    open_own_session();
    MPI_Comm all = communicator_of("mpi://WORLD", "collshim.world"),
             self = communicator_of("mpi://SELF", "collshim.self");
    cs_job_start_without_world(all, self);
    cs_real.Comm_free(&self);
    cs_real.Comm_free(&all);
    cs_fd_release_standard();
    cs_threads_after_init(was_alone);
    starting_process = getpid();
    atexit(on_process_exit);
    lifetime.state = RUNNING;
}

static MPI_Group group_of_job(MPI_Session session)
{
    MPI_Group job = MPI_GROUP_EMPTY;
    PMPI_Group_from_session_pset(session, "mpi://WORLD", &job);
    return job;
}

static int size_of_job(MPI_Session session)
{
    MPI_Group job = group_of_job(session);
    int size;
    PMPI_Group_size(job, &size);
    PMPI_Group_free(&job);
    return size;
}

static bool says_multiple(MPI_Info info)
{
    static const char multiple[] = "MPI_THREAD_MULTIPLE";
    char level[sizeof multiple] = "";
    int found = false;
    if (info != MPI_INFO_NULL)
        PMPI_Info_get_string(info, "thread_level", &(int){sizeof level}, level, &found);
    return found && strcmp(level, multiple) == 0;
}

/* A session may get more than it asks for, and need not say what it has got. */
static void follow_thread_level(MPI_Session session, MPI_Info asked)
{
    MPI_Info given;
    if (cs_threaded || PMPI_Session_get_info(session, &given) != MPI_SUCCESS)
        return;
    if (says_multiple(given) || says_multiple(asked))
        cs_job_allow_threads();
    PMPI_Info_free(&given);
}

int cs_lifetime_open_session(MPI_Info info, MPI_Errhandler errhandler, MPI_Session *session)
{
    pthread_mutex_lock(&lifetime.lock);
    const bool was_alone = cs_threads_before_init(),
               has_announced = !lifetime.has_begun && cs_modex_announce();
    lifetime.has_begun = true;
    const int result = cs_real.Session_init(info, errhandler, session);
    cs_threads_after_init(was_alone);
    if (result == MPI_SUCCESS) {
        lifetime.sessions++;
        cs_is_finalized = false;
        follow_thread_level(*session, info);
    }
    if (has_announced && cs_modex_have_all_announced(result == MPI_SUCCESS ? size_of_job(*session) : 0) &&
        claim_start())
        start_from_session();
    pthread_mutex_unlock(&lifetime.lock);
    return result;
}

/* Where collshim has no session, the program's last one takes the library with it. */
int cs_lifetime_close_session(MPI_Session *session, const void *caller)
{
    if (!session || *session == MPI_SESSION_NULL)
        return cs_real.Session_finalize(session);
    pthread_mutex_lock(&lifetime.lock);
    note_closing(CS_KIND_Session_finalize, caller);
    if (--lifetime.sessions == 0 && lifetime.world == WORLD_CLOSED && !lifetime.awaits_callback)
        end_job();
    const int result = cs_real.Session_finalize(session);
    lifetime.sessions += result != MPI_SUCCESS;
    end_sessions();
    pthread_mutex_unlock(&lifetime.lock);
    return result;
}

/* What a member of a new communicator says of itself. The members AND them. */
enum { IS_RUNNING = 1, HAS_CLAIMED = 2, HAS_NOT_ENDED = 4 };

/* Nonblocking, since a blocking collective would match the first one of a rank that runs without collshim. On
 * an intercommunicator the first round covers the other group, and the second brings this one's back. */
static int vote(MPI_Comm comm, int own)
{
    const double deadline = cs_seconds() + (double)cs_contact_seconds();
    int rounds;
    PMPI_Comm_test_inter(comm, &rounds);
    for (int others; rounds >= 0; rounds--, own &= others) {
        MPI_Request request;
        cs_real.Iallreduce(&own, &others, 1, MPI_INT, MPI_BAND, comm, &request);
        if (lifetime.state >= RUNNING)
            cs_real.Wait(&request, MPI_STATUS_IGNORE);
        else if (!cs_world_await(&request, deadline))
            cs_job_fail_contact(comm);
    }
    return own;
}

/* MPICH makes a communicator of one process before it has a network, even where that is the whole job. It
 * then crashes in any test of a request. */
static bool may_lack_network(MPI_Comm comm)
{
#ifdef OPEN_MPI
    (void)comm;
    return false;
#else
    int is_inter, size;
    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Comm_size(comm, &size);
    return !is_inter && size == 1;
#endif
}

/* Threads that make two such communicators at once may each hold the claim on some of the processes. Then all
 * give way, and try again. */
static bool all_are_running(MPI_Comm comm, bool holds_job)
{
    if (may_lack_network(comm))
        return lifetime.state == RUNNING;
    for (;; usleep((useconds_t)(cs_ticks() % RETRY_MICROSECONDS))) {
        const bool has_claimed = holds_job && claim_start();
        const job_state state = lifetime.state;
        const int all = vote(comm, (state == RUNNING ? IS_RUNNING : 0) | (has_claimed ? HAS_CLAIMED : 0) |
                                       (state != ENDED ? HAS_NOT_ENDED : 0));
        if (all & HAS_CLAIMED)
            start_from_session();
        else if (has_claimed)
            lifetime.state = IDLE;
        if (all & (IS_RUNNING | HAS_CLAIMED) || !holds_job || !(all & HAS_NOT_ENDED))
            return all & (IS_RUNNING | HAS_CLAIMED);
    }
}

/* While the program has a session open, one more costs nothing. */
static cs_extent extent_of(MPI_Comm comm)
{
    if (lifetime.state == RUNNING)
        return cs_team_extent_in_world(comm);
    MPI_Session session;
    cs_real.Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    const cs_extent extent = cs_team_extent(comm, group_of_job(session));
    cs_real.Session_finalize(&session);
    return extent;
}
#else
static void end_sessions(void)
{
}

static bool all_are_running(MPI_Comm comm, bool holds_job)
{
    (void)comm, (void)holds_job;
    return lifetime.state == RUNNING;
}

static cs_extent extent_of(MPI_Comm comm)
{
    return lifetime.state == RUNNING ? cs_team_extent_in_world(comm) : CS_OTHER_JOBS;
}
#endif

/* From before the library's call that this thread is in. */
static _Thread_local bool was_alone_at_call;

/* MPICH starts its network's threads with the first communicator. */
void cs_lifetime_constructing(void)
{
    was_alone_at_call = lifetime.state == IDLE && cs_threads_before_init();
}

void cs_lifetime_constructed(MPI_Comm comm, cs_kind kind)
{
    cs_threads_after_init(was_alone_at_call);
    if (comm == MPI_COMM_NULL)
        return;
    const cs_extent extent = extent_of(comm);
    if (extent == CS_OTHER_JOBS)
        cs_foreign_connected(comm, kind);
    else if (all_are_running(comm, extent == CS_WHOLE_JOB))
        cs_registry_add(comm, kind, NULL);
    else
        cs_foreign_outside_run(comm, kind, lifetime.state == ENDED);
}

#if defined(HAVE_PMPI_SESSION_INIT) && defined(OPEN_MPI)
/* Open MPI's MPI_Finalize waits for all processes, also in one that keeps a session. So where any does, the
 * others must get through that call before they wait for the end of the job. */
static bool goes_on_after_finalize(void)
{
    const bool goes_on = cs_job_any(lifetime.sessions > 0);
    if (goes_on && !lifetime.sessions) {
        open_own_session();
        cs_builtins_replace(cs_world.comm);
    }
    return goes_on;
}
#else
static bool goes_on_after_finalize(void)
{
    return lifetime.sessions > 0;
}
#endif

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, newest first, and this one is the oldest. MPICH
 * puts that off until no session is left. Open MPI keeps the communicators that it has not made itself. */
static int on_finalize(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    pthread_mutex_lock(&lifetime.lock);
    lifetime.awaits_callback = false;
    lifetime.world = WORLD_CLOSED;
    if (lifetime.sessions)
        cs_job_close_world(lifetime.last_place);
    else
        leave_job();
    if (!goes_on_after_finalize())
        end_job();
    pthread_mutex_unlock(&lifetime.lock);
    return MPI_SUCCESS;
}

void cs_lifetime_initializing(void)
{
    pthread_mutex_lock(&lifetime.lock);
    lifetime.has_begun = true;
    pthread_mutex_unlock(&lifetime.lock);
    was_alone_at_call = cs_threads_before_init();
}

void cs_lifetime_initialized(void)
{
    bool starts;
    while (!(starts = claim_start()) && lifetime.state < RUNNING)
        usleep(RETRY_MICROSECONDS);
    if (lifetime.state == ENDED)
        return;
    cs_fd_reserve_standard();
    if (starts)
        cs_job_start();
    else
        cs_job_open_world();
    cs_fd_release_standard();
    int key;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
    lifetime.state = RUNNING;
    pthread_mutex_lock(&lifetime.lock);
    lifetime.world = WORLD_OPEN;
    lifetime.awaits_callback = true;
    pthread_mutex_unlock(&lifetime.lock);
    cs_threads_after_init(was_alone_at_call);
    cs_foreign_look_for_parent();
}

int cs_lifetime_finalize(const void *caller)
{
    pthread_mutex_lock(&lifetime.lock);
    note_closing(CS_KIND_Finalize, caller);
    pthread_mutex_unlock(&lifetime.lock);
    const int result = cs_real.Finalize();
    pthread_mutex_lock(&lifetime.lock);
    if (lifetime.world == WORLD_OPEN)
        lifetime.world = WORLD_CLOSED;
    end_sessions();
    if (!lifetime.sessions)
        cs_note_finalized(lifetime.last_place);
    pthread_mutex_unlock(&lifetime.lock);
    return result;
}
