#include "agree/nonblocking.h"

#include <pthread.h>
#include <utlist.h>

#include "base/hash.h"
#include "base/memory.h"
#include "transport/p2p/request.h"

typedef struct cs_library_sum {
    uint64_t channel;
    MPI_Request reduction;
    MPI_Request anchor; /* never started */
    cs_header own, total;
    struct cs_library_sum *prev, *next;
} library_sum;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static library_sum *abandoned;
static MPI_Datatype header_type;
static MPI_Op merging;

static void merge(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int index = 0; index < *count; index++)
        cs_header_merge((cs_header *)inout + index, (cs_header *)in + index);
}

void cs_iagreements_start(void)
{
    PMPI_Type_contiguous(sizeof(cs_header) / sizeof(uint64_t), MPI_UINT64_T, &header_type);
    PMPI_Type_commit(&header_type);
    PMPI_Op_create(merge, true, &merging);
}

void cs_iagreements_stop(void)
{
    cs_iagreements_sweep();
    cs_flat_stop();
    cs_buffered_stop();
    cs_real.Op_free(&merging);
    cs_real.Type_free(&header_type);
}

void cs_iagreement_compose(cs_channel *channel, cs_kind kind, cs_place place, const cs_header *own,
                           cs_flat_message *message)
{
    *message = (cs_flat_message){.key = cs_mix(channel->id, ++channel->iagreements),
                                 .channel = channel->id,
                                 .sequence = channel->sequence,
                                 .place = place,
                                 .member = channel->team->member,
                                 .kind = (uint16_t)kind,
                                 .calls_since_agreed = (uint16_t)cs_min(
                                     UINT16_MAX, (int64_t)(channel->sequence - channel->last_agreed)),
                                 .notifies = true};
    message->header = cs_header_by_member(own);
}

static cs_flat *post_to_all(cs_channel *channel, cs_kind kind, cs_place place, const cs_header *own)
{
    const cs_team *team = channel->team;
    cs_flat_message message;
    cs_iagreement_compose(channel, kind, place, own, &message);
    cs_flat *flat = cs_flat_open(&message, team->size);
    for (int step = 1; step < team->size; step++, message.notifies = false)
        cs_flat_send(flat, team->world_ranks[cs_team_ahead(team, step)], &message);
    return flat;
}

static library_sum *post_in_library(const cs_channel *channel, MPI_Comm comm, const cs_header *own)
{
    library_sum *sum = cs_must_allocate(sizeof *sum);
    *sum = (library_sum){.channel = channel->id, .own = *own};
    /* The program may free the communicator at once, and between its rounds Open MPI's reduction holds no
     * reference to it. A request does. */
    cs_real.Recv_init(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, comm, &sum->anchor);
    cs_real.Iallreduce(&sum->own, &sum->total, 1, header_type, merging, comm, &sum->reduction);
    return sum;
}

cs_iagreement cs_iagreement_post(cs_channel *channel, MPI_Comm comm, cs_kind kind, cs_place place,
                                 const cs_header *own)
{
    if (cs_iagreement_is_flat(channel->team) || comm == MPI_COMM_NULL)
        return (cs_iagreement){.flat = post_to_all(channel, kind, place, own)};
    cs_notify_call(channel, kind, place, false);
    return (cs_iagreement){.in_library = post_in_library(channel, comm, own)};
}

const cs_header *cs_iagreement_test(cs_iagreement *agreement, bool may_test)
{
    if (agreement->flat)
        return cs_flat_test(agreement->flat, may_test);
    return may_test && cs_request_test(&agreement->in_library->reduction) ? &agreement->in_library->total
                                                                          : NULL;
}

static void free_or_abandon(library_sum *sum)
{
    if (sum->reduction == MPI_REQUEST_NULL) {
        cs_real.Request_free(&sum->anchor);
        free(sum);
        return;
    }
    pthread_mutex_lock(&lock);
    DL_APPEND(abandoned, sum);
    pthread_mutex_unlock(&lock);
}

void cs_iagreement_free(cs_iagreement *agreement)
{
    if (agreement->flat)
        cs_flat_close(agreement->flat);
    if (agreement->in_library)
        free_or_abandon(agreement->in_library);
    *agreement = (cs_iagreement){0};
}

static library_sum *take_oldest(void)
{
    pthread_mutex_lock(&lock);
    library_sum *sum = abandoned;
    if (sum)
        DL_DELETE(abandoned, sum);
    pthread_mutex_unlock(&lock);
    return sum;
}

/* The first that has not ended goes last, so that the next sweep gets past it. */
void cs_iagreements_sweep(void)
{
    bool has_ended = true;
    for (library_sum *sum; has_ended && (sum = take_oldest()); free_or_abandon(sum))
        has_ended = cs_request_test(&sum->reduction);
    cs_buffered_sweep();
}

bool cs_iagreements_hold(const cs_channel *channel)
{
    library_sum *sum;
    pthread_mutex_lock(&lock);
    const uint64_t id = channel->id;
    DL_SEARCH_SCALAR(abandoned, sum, channel, id);
    pthread_mutex_unlock(&lock);
    return sum != NULL;
}
