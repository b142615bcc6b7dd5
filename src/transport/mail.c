#include "transport/mail.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <utlist.h>

#include "base/memory.h"
#include "transport/request.h"
#include "transport/world.h"

/* The wire carries a letter from its subject on. */
typedef struct parcel {
    struct parcel *prev, *next;
    MPI_Request request;
} parcel;

enum { POLLS_PER_TEST = 16 };

static struct {
    /* Held for calls that return at once, never across a wait. Recursive, since MPICH may call an attribute's
     * callback as it progresses, and that may call MPI. */
    pthread_mutex_t lock;
    parcel *outgoing, *arrived[CS_MAIL_TOPICS];
    _Atomic int64_t balance;
    unsigned polls;
} mail = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static cs_letter *letter_of(parcel *wrapping)
{
    return (cs_letter *)(wrapping + 1);
}

static parcel *parcel_of(cs_letter *letter)
{
    return (parcel *)letter - 1;
}

cs_letter *cs_mail_send(int world_rank, cs_subject subject, const void *body, size_t size)
{
    parcel *wrapping = cs_must_allocate(sizeof *wrapping + sizeof(cs_letter) + size);
    cs_letter *letter = letter_of(wrapping);
    letter->subject = subject;
    if (size)
        memcpy(letter->body, body, size);
    mail.balance++;
    PMPI_Isend(&letter->subject, (int)(sizeof subject + size), MPI_BYTE, world_rank, CS_MAIL_TAG,
               cs_world.comm, &wrapping->request);
    return letter;
}

bool cs_mail_is_sent(cs_letter *letter)
{
    return cs_request_test(&parcel_of(letter)->request);
}

void cs_mail_leave(cs_letter *letter)
{
    pthread_mutex_lock(&mail.lock);
    DL_APPEND(mail.outgoing, parcel_of(letter));
    pthread_mutex_unlock(&mail.lock);
}

void cs_mail_post(int world_rank, cs_subject subject, const void *body, size_t size)
{
    cs_mail_leave(cs_mail_send(world_rank, subject, body, size));
}

static bool free_oldest_if_sent(void)
{
    parcel *oldest = mail.outgoing;
    if (!oldest)
        return false;
    DL_DELETE(mail.outgoing, oldest);
    const bool is_sent = cs_request_test(&oldest->request);
    if (is_sent)
        free(oldest);
    else
        DL_PREPEND(mail.outgoing, oldest);
    return is_sent;
}

static bool receive_one(void)
{
    int found, bytes;
    MPI_Status status;
    PMPI_Iprobe(MPI_ANY_SOURCE, CS_MAIL_TAG, cs_world.comm, &found, &status);
    if (!found)
        return false;
    PMPI_Get_count(&status, MPI_BYTE, &bytes);
    const size_t size = (size_t)bytes - sizeof(cs_subject);
    parcel *wrapping = malloc(sizeof *wrapping + sizeof(cs_letter) + size);
    if (!wrapping)
        return false;
    cs_letter *letter = letter_of(wrapping);
    letter->size = size;
    letter->sender = status.MPI_SOURCE;
    PMPI_Recv(&letter->subject, bytes, MPI_BYTE, letter->sender, CS_MAIL_TAG, cs_world.comm,
              MPI_STATUS_IGNORE);
    DL_APPEND(mail.arrived[letter->subject.topic], wrapping);
    mail.balance--;
    return true;
}

void cs_mail_poll(void)
{
    if (pthread_mutex_trylock(&mail.lock) != 0)
        return;
    while (free_oldest_if_sent())
        continue;
    while (receive_one())
        continue;
    /* Over Omni-Path, Open MPI progresses its nonblocking collectives in a test, but not in a probe. */
    if (++mail.polls % POLLS_PER_TEST == 0)
        cs_request_test(&cs_world.standing_receive);
    pthread_mutex_unlock(&mail.lock);
}

static cs_letter *take(uint64_t topic, const cs_subject *subject, int sender)
{
    parcel *wrapping;
    pthread_mutex_lock(&mail.lock);
    DL_FOREACH (mail.arrived[topic], wrapping) {
        const cs_letter *letter = letter_of(wrapping);
        if ((sender == MPI_ANY_SOURCE || sender == letter->sender) &&
            (!subject || memcmp(&letter->subject, subject, sizeof *subject) == 0))
            break;
    }
    if (wrapping)
        DL_DELETE(mail.arrived[topic], wrapping);
    pthread_mutex_unlock(&mail.lock);
    return wrapping ? letter_of(wrapping) : NULL;
}

cs_letter *cs_mail_take(cs_subject subject)
{
    return take(subject.topic, &subject, MPI_ANY_SOURCE);
}

cs_letter *cs_mail_take_from(int world_rank, cs_subject subject)
{
    return take(subject.topic, &subject, world_rank);
}

cs_letter *cs_mail_take_any(cs_topic topic)
{
    return take(topic, NULL, MPI_ANY_SOURCE);
}

void cs_mail_discard(cs_letter *letter)
{
    free(parcel_of(letter));
}

void cs_mail_lock(void)
{
    pthread_mutex_lock(&mail.lock);
}

void cs_mail_unlock(void)
{
    pthread_mutex_unlock(&mail.lock);
}

int64_t cs_mail_balance(void)
{
    return mail.balance;
}

void cs_mail_stop(void)
{
    while (mail.outgoing)
        free_oldest_if_sent();
    for (cs_topic topic = 0; topic < CS_MAIL_TOPICS; topic++)
        for (cs_letter *letter; (letter = cs_mail_take_any(topic));)
            cs_mail_discard(letter);
}
