#include "transport/note.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "transport/world.h"

typedef enum { CALL, CALL_WITH_TERM, LAST_CALL, BREAK, RULING } purpose;

typedef struct {
    cs_note note;
    int value; /* the writer's index, the ruling, or with a term the world rank that the note is for */
} message;

typedef struct {
    message head;
    uint64_t key;
    cs_addend term;
} term_message;

/* A record lives until both this rank and the member before it have written their last notes, in either
 * order. */
typedef struct {
    cs_map_entry entry;
    int last_notes;
    cs_news news;
} record;

static const cs_news no_news = {.breaker = -1, .ruling = -1};
static cs_map records; /* by channel; under the mail's lock */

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

static record *find_or_begin(uint64_t channel)
{
    record *found = cs_map_find(&records, channel);
    if (found || !(found = malloc(sizeof *found)))
        return found;
    *found = (record){.news = no_news};
    if (cs_map_add(&records, &found->entry, channel))
        return found;
    free(found);
    return NULL;
}

/* Without memory a note is lost, and a mismatch that it would have shown comes out as a stall. */
static void file(uint64_t channel, purpose why, const message *body)
{
    record *found = find_or_begin(channel);
    if (!found)
        return;
    if (body)
        apply(&found->news, why, body);
    if (why == LAST_CALL && ++found->last_notes == 2) {
        cs_map_remove(&records, &found->entry);
        free(found);
    }
}

void cs_notes_read(void)
{
    cs_mail_lock();
    for (cs_letter *letter; (letter = cs_mail_take_any(CS_MAIL_NOTE)); cs_mail_discard(letter)) {
        const purpose why = (purpose)letter->subject.serial;
        term_message body;
        memcpy(&body, letter->body, letter->size);
        if (why == CALL_WITH_TERM)
            cs_terms_add(body.key, &body.term);
        if (why != CALL_WITH_TERM || body.head.value == cs_world.rank)
            file(letter->subject.channel, why, &body.head);
    }
    cs_mail_unlock();
}

cs_news cs_notes_about(const cs_channel *channel)
{
    cs_mail_lock();
    const record *found = cs_map_find(&records, channel->id);
    cs_news news = found ? found->news : no_news;
    cs_mail_unlock();
    return news;
}

static void compose(message *body, const cs_channel *channel, cs_kind kind, cs_place place, int value)
{
    memset(body, 0, sizeof *body);
    body->note.sequence = channel->sequence;
    body->note.last_opened = channel->last_opened;
    body->note.place = place;
    body->note.kind = kind;
    body->value = value;
}

static void post(const cs_channel *channel, int member, purpose why, cs_kind kind, cs_place place, int value)
{
    message body;
    compose(&body, channel, kind, place, value);
    body.note.last = why == LAST_CALL;
    cs_mail_post(channel->team->world_ranks[member], (cs_subject){CS_MAIL_NOTE, channel->id, why}, &body,
                 sizeof body);
}

void cs_note_call(const cs_channel *channel, cs_kind kind, cs_place place, bool last)
{
    const cs_team *team = channel->team;
    if (team->size == 1)
        return;
    post(channel, cs_team_ahead(team, 1), last ? LAST_CALL : CALL, kind, place, team->member);
    if (last) {
        cs_mail_lock();
        file(channel->id, LAST_CALL, NULL);
        cs_mail_unlock();
    }
}

void cs_note_term(const cs_channel *channel, cs_kind kind, cs_place place, uint64_t key,
                  const cs_addend *term, cs_letter **letters)
{
    const cs_team *team = channel->team;
    const cs_subject subject = {CS_MAIL_NOTE, channel->id, CALL_WITH_TERM};
    term_message body = {.key = key, .term = *term};
    compose(&body.head, channel, kind, place, team->world_ranks[cs_team_ahead(team, 1)]);
    for (int step = 1; step < team->size; step++)
        letters[step - 1] =
            cs_mail_send(team->world_ranks[cs_team_ahead(team, step)], subject, &body, sizeof body);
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
    for (record *found; (found = cs_map_take(&records));)
        free(found);
    cs_terms_stop();
}
