#include "transport/notification.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "transport/topo/world.h"

typedef enum { CALL, CALL_WITH_TERM, LAST_CALL, BREAK, ACTION } purpose;

typedef struct {
    cs_notification notification;
    int value; /* the writer's index, the ruling, or with a term the world rank that the note is for */
} wire_note;

typedef struct {
    wire_note head;
    uint64_t key;
    cs_addend term;
} term_message;

/* A record lives until both this rank and the member before it have written their last notes, in either
 * order. */
typedef struct {
    cs_map_entry entry;
    int last_notifications;
    cs_peer_state peers;
} bundle;

static const cs_peer_state no_state = {.breaker = -1, .action = -1};
static cs_map bundles; /* by channel; under the mail's lock */

static void apply(cs_peer_state *peers, purpose why, const wire_note *body)
{
    if (why == BREAK) {
        if (peers->breaker < 0 || body->value < peers->breaker)
            peers->breaker = body->value;
    } else if (why == ACTION) {
        peers->action = body->value;
        peers->action_sequence = body->notification.sequence;
    } else {
        if (!peers->first.sequence || peers->first.last_agreed != body->notification.last_agreed)
            peers->first = body->notification;
        peers->latest = body->notification;
    }
}

static bundle *find_or_begin(uint64_t channel)
{
    bundle *found = cs_map_find(&bundles, channel);
    if (found || !(found = malloc(sizeof *found)))
        return found;
    *found = (bundle){.peers = no_state};
    if (cs_map_add(&bundles, &found->entry, channel))
        return found;
    free(found);
    return NULL;
}

/* Without memory a note is lost, and a mismatch that it would have shown comes out as a stall. */
static void file(uint64_t channel, purpose why, const wire_note *body)
{
    bundle *found = find_or_begin(channel);
    if (!found)
        return;
    if (body)
        apply(&found->peers, why, body);
    if (why == LAST_CALL && ++found->last_notifications == 2) {
        cs_map_remove(&bundles, &found->entry);
        free(found);
    }
}

void cs_notifications_read(void)
{
    cs_control_lock();
    for (cs_control_message *message; (message = cs_control_take_any(CS_CONTROL_NOTIFICATION));
         cs_control_free(message)) {
        const purpose why = (purpose)message->subject.serial;
        term_message body;
        memcpy(&body, message->body, message->size);
        if (why == CALL_WITH_TERM)
            cs_terms_add(body.key, &body.term);
        if (why != CALL_WITH_TERM || body.head.value == cs_world.rank)
            file(message->subject.channel, why, &body.head);
    }
    cs_control_unlock();
}

cs_peer_state cs_peer_state_of(const cs_channel *channel)
{
    cs_control_lock();
    const bundle *found = cs_map_find(&bundles, channel->id);
    cs_peer_state peers = found ? found->peers : no_state;
    cs_control_unlock();
    return peers;
}

static void compose(wire_note *body, const cs_channel *channel, cs_kind kind, cs_place place, int value)
{
    memset(body, 0, sizeof *body);
    body->notification.sequence = channel->sequence;
    body->notification.last_agreed = channel->last_agreed;
    body->notification.place = place;
    body->notification.kind = kind;
    body->value = value;
}

static void post(const cs_channel *channel, int member, purpose why, cs_kind kind, cs_place place, int value)
{
    wire_note body;
    compose(&body, channel, kind, place, value);
    body.notification.last = why == LAST_CALL;
    cs_control_post(channel->team->world_ranks[member],
                    (cs_subject){CS_CONTROL_NOTIFICATION, channel->id, why}, &body, sizeof body);
}

void cs_notify_call(const cs_channel *channel, cs_kind kind, cs_place place, bool last)
{
    const cs_team *team = channel->team;
    if (team->size == 1)
        return;
    post(channel, cs_team_ahead(team, 1), last ? LAST_CALL : CALL, kind, place, team->member);
    if (last) {
        cs_control_lock();
        file(channel->id, LAST_CALL, NULL);
        cs_control_unlock();
    }
}

void cs_notify_term(const cs_channel *channel, cs_kind kind, cs_place place, uint64_t key,
                    const cs_addend *term, cs_control_message **messages)
{
    const cs_team *team = channel->team;
    const cs_subject subject = {CS_CONTROL_NOTIFICATION, channel->id, CALL_WITH_TERM};
    term_message body = {.key = key, .term = *term};
    compose(&body.head, channel, kind, place, team->world_ranks[cs_team_ahead(team, 1)]);
    for (int step = 1; step < team->size; step++)
        messages[step - 1] =
            cs_control_send(team->world_ranks[cs_team_ahead(team, step)], subject, &body, sizeof body);
}

static void tell_all(const cs_channel *channel, purpose why, int value)
{
    for (int member = 0; member < channel->team->size; member++)
        post(channel, member, why, CS_KIND_COUNT, (cs_place){0}, value);
}

void cs_notify_break(const cs_channel *channel)
{
    tell_all(channel, BREAK, channel->team->member);
}

void cs_notify_action(const cs_channel *channel, int action)
{
    tell_all(channel, ACTION, action);
}

void cs_notifications_stop(void)
{
    for (bundle *found; (found = cs_map_take(&bundles));)
        free(found);
    cs_terms_stop();
}
