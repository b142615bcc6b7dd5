#include "transport/note.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "transport/mail.h"

typedef enum { CALL, LAST_CALL, BREAK, RULING } purpose;

typedef struct {
    cs_note note;
    int value; /* the writer's index, or the ruling */
} message;

/* A record lives until both this rank and the member before it have written their last notes, in either
 * order. */
typedef struct record {
    struct record *next;
    uint64_t channel;
    int last_notes;
    cs_news news;
} record;

enum { BUCKETS = 1024 };

static const cs_news no_news = {.breaker = -1, .ruling = -1};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static record *buckets[BUCKETS];

static record **link_to(uint64_t channel)
{
    record **link = &buckets[channel % BUCKETS];
    while (*link && (*link)->channel != channel)
        link = &(*link)->next;
    return link;
}

static void apply(cs_news *news, purpose why, const message *body)
{
    if (why == BREAK) {
        if (news->breaker < 0 || body->value < news->breaker)
            news->breaker = body->value;
    } else if (why == RULING) {
        news->ruling = body->value;
        news->ruled_sequence = body->note.sequence;
    } else {
        if (!news->first.sequence || news->first.last_opened != body->note.last_opened)
            news->first = body->note;
        news->latest = body->note;
    }
}

/* Without memory a note is lost, and a mismatch that it would have shown comes out as a stall. */
static void file(uint64_t channel, purpose why, const message *body)
{
    record **link = link_to(channel);
    if (!*link && (*link = malloc(sizeof **link)))
        **link = (record){.channel = channel, .news = no_news};
    record *entry = *link;
    if (!entry)
        return;
    if (body)
        apply(&entry->news, why, body);
    if (why == LAST_CALL && ++entry->last_notes == 2) {
        *link = entry->next;
        free(entry);
    }
}

void cs_notes_read(void)
{
    pthread_mutex_lock(&lock);
    for (cs_letter *letter; (letter = cs_mail_take_any(CS_MAIL_NOTE)); cs_mail_discard(letter)) {
        message body;
        memcpy(&body, letter->body, sizeof body);
        file(letter->subject.channel, (purpose)letter->subject.serial, &body);
    }
    pthread_mutex_unlock(&lock);
}

cs_news cs_notes_about(const cs_channel *channel)
{
    pthread_mutex_lock(&lock);
    const record *entry = *link_to(channel->id);
    cs_news news = entry ? entry->news : no_news;
    pthread_mutex_unlock(&lock);
    return news;
}

static void post(const cs_channel *channel, int member, purpose why, cs_kind kind, cs_place place, int value)
{
    message body;
    memset(&body, 0, sizeof body);
    body.note.sequence = channel->sequence;
    body.note.last_opened = channel->last_opened;
    body.note.place = place;
    body.note.kind = kind;
    body.note.last = why == LAST_CALL;
    body.value = value;
    cs_mail_post(channel->team->world_ranks[member], (cs_subject){CS_MAIL_NOTE, channel->id, why}, &body,
                 sizeof body);
}

void cs_note_call(const cs_channel *channel, cs_kind kind, cs_place place, bool last)
{
    const cs_team *team = channel->team;
    if (team->size == 1)
        return;
    post(channel, (team->member + 1) % team->size, last ? LAST_CALL : CALL, kind, place, team->member);
    /* Whoever writes notes is sent as many, so reading here keeps them from piling up. */
    cs_mail_poll();
    cs_notes_read();
    if (last) {
        pthread_mutex_lock(&lock);
        file(channel->id, LAST_CALL, NULL);
        pthread_mutex_unlock(&lock);
    }
}

static void tell_all(const cs_channel *channel, purpose why, int value)
{
    for (int member = 0; member < channel->team->size; member++)
        post(channel, member, why, CS_KIND_COUNT, (cs_place){0}, value);
}

void cs_note_break(const cs_channel *channel)
{
    tell_all(channel, BREAK, channel->team->member);
}

void cs_note_ruling(const cs_channel *channel, int ruling)
{
    tell_all(channel, RULING, ruling);
}

void cs_notes_stop(void)
{
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
        while (buckets[bucket]) {
            record *entry = buckets[bucket];
            buckets[bucket] = entry->next;
            free(entry);
        }
    }
}
