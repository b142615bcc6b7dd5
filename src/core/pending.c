#include "core/pending.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/real.h"
#include "call/describe.h"
#include "core/step.h"
#include "transport/mail.h"
#include "transport/note.h"

enum { BYTES, REPRESENTATION, EXACT, CALL, SITES, REFUSALS, FLAGS };
static const uint32_t counted_flags[] = {CS_IN_PLACE,    CS_OUT_OF_PLACE, CS_USES_BYTE,
                                         CS_USES_PACKED, CS_FAULT,        CS_NO_MEMORY | CS_UNDECODED};
_Static_assert(FLAGS + CS_LENGTH(counted_flags) == CS_SUMMED_WORDS, "every word is summed");

/* How long the library gets to finish a call that is known to be wrong. */
static const double grace_seconds = 1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_pending *_Atomic orphans;

cs_pending *cs_pending_new(cs_communicator *communicator, const cs_arguments *arguments, const cs_site *site)
{
    /* The peers' reductions depend on this one, and the library could not start its call without memory
     * either. */
    cs_pending *pending;
    while (!(pending = malloc(sizeof *pending)))
        usleep(1000);
    cs_registry_retain(communicator);
    *pending = (cs_pending){.communicator = communicator,
                            .arguments = *arguments,
                            .comm = arguments->comm,
                            .check = MPI_REQUEST_NULL,
                            .anchor = MPI_REQUEST_NULL};
    if (arguments->file) {
        pending->file_arguments = *arguments->file;
        pending->arguments.file = &pending->file_arguments;
    }
    pending->room.bytes = communicator->channel.team->size * (int64_t)CS_ROOM_PER_MEMBER;
    pending->room.start = malloc((size_t)pending->room.bytes);
    pending->call.room = pending->room.start ? &pending->room : NULL;
    pending->call.access = &pending->access;
    cs_visit_introduce(&pending->call, communicator, &pending->arguments, site);
    return pending;
}

/* The program may free its types as soon as the call has returned. */
static void for_each_type(const cs_call *call, void (*visit)(const cs_type *type))
{
    const cs_flow *const flows[] = {&call->send, &call->receive};
    const cs_type *last = NULL;
    for (size_t flow = 0; flow < CS_LENGTH(flows); flow++)
        for (const cs_block *block = flows[flow]->blocks;
             block && block < flows[flow]->blocks + flows[flow]->count; block++)
            if (block->bytes && block->type != last && !(block->type->flags & CS_TYPE_PREDEFINED))
                visit(last = block->type);
}

static void keep_type(const cs_type *type)
{
    cs_type_retain(type);
    cs_type_keep_name(type);
}

void cs_pending_start(cs_pending *pending, MPI_Comm over)
{
    const cs_envelope *own = &pending->call.own;
    const uint64_t refusal = pending->is_refused ? cs_refusal_term(pending->call.fault.error_class) : 0;
    const uint64_t sums[FLAGS] = {own->bytes, own->representation, own->exact,
                                  own->call,  own->sites,          refusal};
    memcpy(pending->own, sums, sizeof sums);
    for (size_t flag = 0; flag < CS_LENGTH(counted_flags); flag++)
        pending->own[FLAGS + flag] = (own->flags & counted_flags[flag]) != 0;
    /* The program may free the communicator at once, and between its rounds Open MPI's reduction holds no
     * reference to it. A request does. */
    PMPI_Recv_init(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, over, &pending->anchor);
    cs_real.Iallreduce(pending->own, pending->summed, CS_SUMMED_WORDS, MPI_UINT64_T, MPI_SUM, over,
                       &pending->check);
    for_each_type(&pending->call, keep_type);
    pending->arguments.is_past = true;
    cs_vigil_begin(&pending->vigil, &pending->call);
}

/* An operation that may never end needs its communicator for good. */
static void leave_anchored(cs_pending *pending)
{
    pending->anchor = MPI_REQUEST_NULL;
}

void cs_pending_refuse(cs_pending *pending, MPI_Comm over)
{
    pending->is_refused = true;
    cs_pending_start(pending, over);
    /* The library matches nonblocking calls by counting them, so one must stand in for the refused one. */
    MPI_Request stand_in;
    cs_real.Ibarrier(pending->comm, &stand_in);
    leave_anchored(pending);
}

static void destroy(cs_pending *pending)
{
    if (pending->anchor != MPI_REQUEST_NULL)
        cs_real.Request_free(&pending->anchor);
    if (pending->arguments.is_past)
        for_each_type(&pending->call, cs_type_release);
    cs_registry_release(pending->communicator);
    free(pending->room.start);
    free(pending);
}

static bool check_has_ended(cs_pending *pending)
{
    int done;
    if (pending->is_lent)
        cs_real.Request_get_status(pending->check, &done, MPI_STATUS_IGNORE);
    else
        cs_real.Test(&pending->check, &done, MPI_STATUS_IGNORE);
    if (done)
        pending->check = MPI_REQUEST_NULL;
    return done;
}

void cs_pending_abandon(cs_pending *pending)
{
    if (pending->check == MPI_REQUEST_NULL) {
        destroy(pending);
        return;
    }
    pthread_mutex_lock(&lock);
    pending->next_orphan = orphans;
    orphans = pending;
    pthread_mutex_unlock(&lock);
}

void cs_pending_sweep(void)
{
    if (!orphans)
        return;
    pthread_mutex_lock(&lock);
    cs_pending *next = atomic_exchange(&orphans, NULL);
    pthread_mutex_unlock(&lock);
    for (cs_pending *pending; (pending = next); cs_pending_abandon(pending)) {
        next = pending->next_orphan;
        if (!pending->is_lent)
            check_has_ended(pending);
    }
}

static cs_envelope read_sums(const uint64_t *summed)
{
    cs_envelope agreed = {summed[BYTES], summed[REPRESENTATION], (uint32_t)summed[EXACT],
                          (uint32_t)summed[CALL], .sites = (uint32_t)summed[SITES]};
    for (size_t flag = 0; flag < CS_LENGTH(counted_flags); flag++)
        agreed.flags |= summed[FLAGS + flag] ? counted_flags[flag] : 0;
    return agreed;
}

static cs_outcome judge(cs_pending *pending)
{
    cs_call *call = &pending->call;
    call->agreed = read_sums(pending->summed);
    /* A rank has reported its own fault already, and one without a description has added nothing to the sums.
     */
    if (pending->summed[REFUSALS])
        return cs_outcome_of_refusals(pending->summed[REFUSALS]);
    if ((call->agreed.flags & CS_FAULT) || ((call->agreed.flags & CS_UNDECODED) && !call->agreed.call) ||
        !cs_is_suspicious(call))
        return (cs_outcome){.ruling = CS_PROCEED};
    cs_mail_poll();
    cs_notes_read();
    if (cs_notes_about(call->channel).breaker >= 0)
        return (cs_outcome){.ruling = CS_PROCEED};
    return cs_judge_belatedly(call, &pending->communicator->belated);
}

/* MPICH hands the error of a failed request to the world's handler here, whatever the request's communicator.
 */
static int get_status_quietly(MPI_Request request, int *done)
{
    static pthread_mutex_t swapping = PTHREAD_MUTEX_INITIALIZER;
    MPI_Errhandler handler;
    pthread_mutex_lock(&swapping);
    PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    const int result = cs_real.Request_get_status(request, done, MPI_STATUS_IGNORE);
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    pthread_mutex_unlock(&swapping);
    PMPI_Errhandler_free(&handler);
    return result;
}

/* The library's call may never end, so after a while its request is left to itself. */
static int raise_at_completion(cs_pending *pending, MPI_Request *request, int error_class)
{
    const bool persists = pending->call.shape->traits & CS_PERSISTENT;
    int done = false;
    for (const double deadline = cs_seconds() + grace_seconds; !done && cs_seconds() < deadline;)
        if (get_status_quietly(*request, &done) != MPI_SUCCESS)
            break;
    if (!done)
        leave_anchored(pending);
    if (!persists)
        *request = MPI_REQUEST_NULL;
    if (pending->communicator->is_gone) {
        pending->arguments.file = NULL;
        pending->comm = MPI_COMM_WORLD;
    }
    pending->arguments.comm = pending->comm;
    return cs_step_raise(&pending->arguments, error_class);
}

/* Whether the reduction has ended. Where it never will, sets *outcome. */
static bool await_check(cs_pending *pending, bool wait, cs_outcome *outcome)
{
    const cs_call *call = &pending->call;
    cs_vigil *vigil = &pending->vigil;
    if (check_has_ended(pending))
        return true;
    if (wait) {
        cs_vigil_begin(vigil, call);
        cs_board_enter(call->channel->id, pending->communicator->name, call->sequence, call->arguments->kind,
                       call->site->place, cs_ticks());
    }
    vigil->is_patient = !wait;
    bool ended = false;
    for (unsigned pauses = 0; !ended; cs_pause_between_tests(&pauses)) {
        cs_mail_poll();
        if (!cs_vigil_keep_waiting(&vigil->watch)) {
            call->channel->broken = true;
            *outcome = cs_vigil_conclude(vigil);
            break;
        }
        if (!wait)
            break;
        ended = check_has_ended(pending);
    }
    if (wait)
        cs_board_leave();
    return ended;
}

/* Only after the verdict, since an error in the library's request may end the job. */
static int complete_finished(cs_pending *pending, MPI_Request *request)
{
    /* The program must not be left waiting for a reduction that was given up. */
    if (pending->check != MPI_REQUEST_NULL) {
        *request = pending->finished;
        return MPI_SUCCESS;
    }
    const int result = cs_real.Wait(&pending->finished, MPI_STATUS_IGNORE);
    if (result != MPI_SUCCESS)
        *request = MPI_REQUEST_NULL;
    return result;
}

static bool settle(cs_watcher *watcher, MPI_Request *request, bool wait, int *error)
{
    cs_pending *pending = (cs_pending *)watcher;
    cs_outcome outcome = {.ruling = CS_PROCEED};
    const cs_channel *channel = pending->call.channel;
    if (!channel->broken && await_check(pending, wait, &outcome))
        outcome = judge(pending);
    else if (!channel->broken)
        return false;
    if (outcome.ruling == CS_RAISE)
        *error = raise_at_completion(pending, request, cs_outcome_error_class(&outcome));
    else if (pending->is_lent)
        *error = complete_finished(pending, request);
    return true;
}

static void forget(cs_watcher *watcher)
{
    cs_pending_abandon((cs_pending *)watcher);
}

void cs_pending_watch(cs_pending *pending, MPI_Request *request)
{
    /* Open MPI gives one handle to all calls that are complete at once, sends among them, and a wait for
     * those must not wait for this verdict. The reduction's own request stands in, since a collective's
     * status holds nothing. */
    const bool persists = pending->call.shape->traits & CS_PERSISTENT;
    int done = false;
    if (!persists && !pending->arguments.file)
        cs_real.Request_get_status(*request, &done, MPI_STATUS_IGNORE);
    if (done) {
        pending->finished = *request;
        *request = pending->check;
        pending->is_lent = true;
    }
    pending->watcher =
        (cs_watcher){.request = *request, .settle = settle, .forget = forget, .is_dormant = persists};
    cs_requests_watch(&pending->watcher);
}
