#include "transport/sum.h"

#include <pthread.h>
#include <utlist.h>

#include "base/hash.h"
#include "base/memory.h"
#include "transport/p2p/request.h"

/* Up to here a letter to each peer takes no longer than the rounds of a reduction. */
enum { MOST_MAILING_MEMBERS = 8 };

struct cs_sum {
    /* In the library. */
    uint64_t channel;
    MPI_Request reduction;
    MPI_Request anchor; /* never started */
    cs_addend own, total;
    struct cs_sum *prev, *next;
    /* By mail. */
    cs_terms *terms; /* or NULL */
    int unsent;
    cs_control_message *messages[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_sum *abandoned;

static cs_sum *start_by_mail(cs_channel *channel, cs_kind kind, cs_place place, const cs_addend *own)
{
    const int peers = channel->team->size - 1;
    const uint64_t key = cs_mix(channel->id, ++channel->sums);
    cs_sum *sum = cs_must_allocate(sizeof *sum + (size_t)peers * sizeof(cs_control_message *));
    sum->unsent = peers;
    cs_notify_term(channel, kind, place, key, own, sum->messages);
    sum->terms = cs_terms_open(key, own, peers + 1);
    return sum;
}

static cs_sum *start_in_library(const cs_channel *channel, MPI_Comm comm, const cs_addend *own)
{
    cs_sum *sum = cs_must_allocate(sizeof *sum);
    *sum = (cs_sum){.channel = channel->id, .own = *own};
    /* The program may free the communicator at once, and between its rounds Open MPI's reduction holds no
     * reference to it. A request does. */
    PMPI_Recv_init(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, comm, &sum->anchor);
    cs_real.Iallreduce(&sum->own, &sum->total, CS_ADDEND_WORDS, MPI_UINT64_T, MPI_SUM, comm, &sum->reduction);
    return sum;
}

/* On an intercommunicator the library would give each group only the other's sum. */
cs_sum *cs_sum_start(cs_channel *channel, MPI_Comm comm, cs_kind kind, cs_place place, const cs_addend *own)
{
    const cs_team *team = channel->team;
    if (team->size <= MOST_MAILING_MEMBERS || cs_team_is_inter(team) || comm == MPI_COMM_NULL)
        return start_by_mail(channel, kind, place, own);
    cs_notify_call(channel, kind, place, false);
    return start_in_library(channel, comm, own);
}

const cs_addend *cs_sum_total(cs_sum *sum, bool may_test)
{
    if (!sum->terms)
        return may_test && cs_request_test(&sum->reduction) ? &sum->total : NULL;
    const cs_addend *total = cs_terms_total(sum->terms);
    /* The program may not call MPI again for long, and a letter that is still here would hold up a peer. */
    while (total && sum->unsent && cs_control_is_sent(sum->messages[sum->unsent - 1]))
        cs_control_free(sum->messages[--sum->unsent]);
    return sum->unsent ? NULL : total;
}

void cs_sum_free(cs_sum *sum)
{
    if (sum->terms) {
        while (sum->unsent)
            cs_control_detach(sum->messages[--sum->unsent]);
        cs_terms_close(sum->terms);
        free(sum);
    } else if (sum->reduction == MPI_REQUEST_NULL) {
        cs_real.Request_free(&sum->anchor);
        free(sum);
    } else {
        pthread_mutex_lock(&lock);
        DL_APPEND(abandoned, sum);
        pthread_mutex_unlock(&lock);
    }
}

static cs_sum *take_oldest(void)
{
    pthread_mutex_lock(&lock);
    cs_sum *sum = abandoned;
    if (sum)
        DL_DELETE(abandoned, sum);
    pthread_mutex_unlock(&lock);
    return sum;
}

/* The first that has not ended goes last, so that the next sweep gets past it. */
void cs_sums_sweep(void)
{
    bool has_ended = true;
    for (cs_sum *sum; has_ended && (sum = take_oldest()); cs_sum_free(sum))
        has_ended = cs_request_test(&sum->reduction);
}

bool cs_sums_hold(const cs_channel *channel)
{
    cs_sum *sum;
    pthread_mutex_lock(&lock);
    const uint64_t id = channel->id;
    DL_SEARCH_SCALAR(abandoned, sum, channel, id);
    pthread_mutex_unlock(&lock);
    return sum != NULL;
}
