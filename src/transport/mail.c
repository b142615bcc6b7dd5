#include "transport/mail.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/real.h"
#include "transport/world.h"

/* The wire carries a letter from its subject on. */
typedef struct parcel {
    struct parcel *next;
    MPI_Request request;
} parcel;

typedef struct {
    parcel *head, **tail;
} queue;

static struct {
    pthread_mutex_t lock; /* held for calls that return at once, never across a wait */
    queue outgoing, arrived[CS_MAIL_TOPICS];
    _Atomic int64_t balance;
} mail = {.lock = PTHREAD_MUTEX_INITIALIZER};

static cs_letter *letter_of(parcel *wrapping)
{
    return (cs_letter *)(wrapping + 1);
}

static parcel *wrap(size_t body_size)
{
    parcel *wrapping = malloc(sizeof *wrapping + sizeof(cs_letter) + body_size);
    if (wrapping)
        letter_of(wrapping)->size = body_size;
    return wrapping;
}

static void append(queue *list, parcel *wrapping)
{
    wrapping->next = NULL;
    *(list->head ? list->tail : &list->head) = wrapping;
    list->tail = &wrapping->next;
}

static parcel *remove_at(queue *list, parcel **link)
{
    parcel *wrapping = *link;
    *link = wrapping->next;
    if (!*link)
        list->tail = link;
    return wrapping;
}

static bool reap(parcel **link)
{
    int done;
    cs_real.Test(&(*link)->request, &done, MPI_STATUS_IGNORE);
    if (done)
        free(remove_at(&mail.outgoing, link));
    return done;
}

void cs_mail_post(int world_rank, cs_subject subject, const void *body, size_t size)
{
    /* Peers depend on the letter, and the library could not send it without memory either. */
    parcel *wrapping;
    while (!(wrapping = wrap(size)))
        usleep(1000);
    cs_letter *letter = letter_of(wrapping);
    letter->subject = subject;
    if (size)
        memcpy(letter->body, body, size);
    mail.balance++;
    PMPI_Isend(&letter->subject, (int)(sizeof subject + size), MPI_BYTE, world_rank, CS_MAIL_TAG,
               cs_world.comm, &wrapping->request);
    pthread_mutex_lock(&mail.lock);
    append(&mail.outgoing, wrapping);
    pthread_mutex_unlock(&mail.lock);
}

static bool receive_one(void)
{
    int found, bytes;
    MPI_Status status;
    PMPI_Iprobe(MPI_ANY_SOURCE, CS_MAIL_TAG, cs_world.comm, &found, &status);
    if (!found)
        return false;
    PMPI_Get_count(&status, MPI_BYTE, &bytes);
    parcel *wrapping = wrap((size_t)bytes - sizeof(cs_subject));
    if (!wrapping)
        return false;
    cs_letter *letter = letter_of(wrapping);
    letter->sender = status.MPI_SOURCE;
    PMPI_Recv(&letter->subject, bytes, MPI_BYTE, letter->sender, CS_MAIL_TAG, cs_world.comm,
              MPI_STATUS_IGNORE);
    append(&mail.arrived[letter->subject.topic], wrapping);
    mail.balance--;
    return true;
}

void cs_mail_poll(void)
{
    if (pthread_mutex_trylock(&mail.lock) != 0)
        return;
    while (mail.outgoing.head && reap(&mail.outgoing.head))
        continue;
    while (receive_one())
        continue;
    pthread_mutex_unlock(&mail.lock);
}

static cs_letter *take(uint64_t topic, const cs_subject *subject)
{
    queue *list = &mail.arrived[topic];
    pthread_mutex_lock(&mail.lock);
    parcel **link = &list->head;
    while (*link && subject && memcmp(&letter_of(*link)->subject, subject, sizeof *subject) != 0)
        link = &(*link)->next;
    cs_letter *letter = *link ? letter_of(remove_at(list, link)) : NULL;
    pthread_mutex_unlock(&mail.lock);
    return letter;
}

cs_letter *cs_mail_take(cs_subject subject)
{
    return take(subject.topic, &subject);
}

cs_letter *cs_mail_take_any(cs_topic topic)
{
    return take(topic, NULL);
}

void cs_mail_discard(cs_letter *letter)
{
    free((parcel *)letter - 1);
}

bool cs_mail_delivered(cs_topic topic, uint64_t channel)
{
    bool delivered = true;
    pthread_mutex_lock(&mail.lock);
    for (parcel **link = &mail.outgoing.head; *link && delivered;) {
        const cs_subject *subject = &letter_of(*link)->subject;
        if (subject->topic == topic && subject->channel == channel)
            delivered = reap(link);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&mail.lock);
    return delivered;
}

int64_t cs_mail_balance(void)
{
    return mail.balance;
}

void cs_mail_stop(void)
{
    while (mail.outgoing.head)
        reap(&mail.outgoing.head);
    for (int topic = 0; topic < CS_MAIL_TOPICS; topic++)
        while (mail.arrived[topic].head)
            free(remove_at(&mail.arrived[topic], &mail.arrived[topic].head));
}
