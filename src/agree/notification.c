#include "agree/notification.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "transport/topo/world.h"

typedef enum { CALL, CALL_WITH_HEADER, LAST_CALL, BREAK, ACTION } purpose;

typedef struct {
    cs_notification notification;
    uint64_t collected; /* with a break */
    int value;          /* the writer's index, the action, or with a header the world rank that it notifies */
} body_head;

typedef struct {
    body_head head;
    uint64_t key;
    cs_iheader header;
} body_with_header;

/* An entry lives until both this rank and the member before it have written their last notifications, in
 * either order. */
typedef struct {
    cs_map_entry entry;
    int last_notifications;
    cs_peer_state peers;
} channel_entry;

static const cs_peer_state no_state = {.breaker = -1, .collected = UINT64_MAX, .action = -1};
static cs_map channels; /* by channel; under cs_control_lock */

static void apply(cs_peer_state *peers, purpose why, const body_head *body)
{
    if (why == BREAK) {
        if (peers->breaker < 0 || body->value < peers->breaker)
            peers->breaker = body->value;
        peers->collected = body->collected < peers->collected ? body->collected : peers->collected;
    } else if (why == ACTION) {
        peers->action = body->value;
        peers->action_sequence = body->notification.sequence;
    } else {
        if (!peers->first.sequence || peers->first.last_agreed != body->notification.last_agreed)
            peers->first = body->notification;
        peers->latest = body->notification;
    }
}

static channel_entry *find_or_begin(uint64_t channel)
{
    channel_entry *found = cs_map_find(&channels, channel);
    if (found || !(found = malloc(sizeof *found)))
        return found;
    *found = (channel_entry){.peers = no_state};
    if (cs_map_add(&channels, &found->entry, channel))
        return found;
    free(found);
    return NULL;
}

/* Without memory a notification is lost, and a mismatch that it would have shown comes out as a stall. */
static void store(uint64_t channel, purpose why, const body_head *body)
{
    channel_entry *found = find_or_begin(channel);
    if (!found)
        return;
    if (body)
        apply(&found->peers, why, body);
    if (why == LAST_CALL && ++found->last_notifications == 2) {
        cs_map_remove(&channels, &found->entry);
        free(found);
    }
}

void cs_notifications_read(void)
{
    cs_control_lock();
    for (cs_control_message *message; (message = cs_control_take_any(CS_CONTROL_NOTIFICATION));
         cs_control_free(message)) {
        const purpose why = (purpose)message->subject.serial;
        body_with_header body;
        memcpy(&body, message->body, message->size);
        if (why == CALL_WITH_HEADER)
            cs_partial_add(body.key, &body.header);
        if (why != CALL_WITH_HEADER || body.head.value == cs_world.rank)
            store(message->subject.channel, why, &body.head);
    }
    cs_control_unlock();
}

cs_peer_state cs_peer_state_of(const cs_channel *channel)
{
    cs_control_lock();
    const channel_entry *found = cs_map_find(&channels, channel->id);
    cs_peer_state peers = found ? found->peers : no_state;
    cs_control_unlock();
    return peers;
}

static void compose(body_head *body, const cs_channel *channel, cs_kind kind, cs_place place, int value)
{
    memset(body, 0, sizeof *body);
    body->notification.sequence = channel->sequence;
    body->notification.last_agreed = channel->last_agreed;
    body->notification.place = place;
    body->notification.kind = kind;
    body->value = value;
}

static void post(const cs_channel *channel, int member, purpose why, const body_head *body)
{
    cs_control_post(channel->team->world_ranks[member],
                    (cs_subject){CS_CONTROL_NOTIFICATION, channel->id, why}, body, sizeof *body);
}

void cs_notify_call(const cs_channel *channel, cs_kind kind, cs_place place, bool last)
{
    const cs_team *team = channel->team;
    if (team->size == 1)
        return;
    body_head body;
    compose(&body, channel, kind, place, team->member);
    body.notification.last = last;
    post(channel, cs_team_ahead(team, 1), last ? LAST_CALL : CALL, &body);
    if (last) {
        cs_control_lock();
        store(channel->id, LAST_CALL, NULL);
        cs_control_unlock();
    }
}

void cs_notify_header(const cs_channel *channel, cs_kind kind, cs_place place, uint64_t key,
                      const cs_iheader *header, cs_control_message **messages)
{
    const cs_team *team = channel->team;
    const cs_subject subject = {CS_CONTROL_NOTIFICATION, channel->id, CALL_WITH_HEADER};
    body_with_header body = {.key = key, .header = *header};
    compose(&body.head, channel, kind, place, team->world_ranks[cs_team_ahead(team, 1)]);
    for (int step = 1; step < team->size; step++)
        messages[step - 1] =
            cs_control_send(team->world_ranks[cs_team_ahead(team, step)], subject, &body, sizeof body);
}

static void tell_all(const cs_channel *channel, purpose why, int value, uint64_t collected)
{
    body_head body;
    compose(&body, channel, CS_KIND_COUNT, (cs_place){0}, value);
    body.collected = collected;
    for (int member = 0; member < channel->team->size; member++)
        post(channel, member, why, &body);
}

void cs_notify_break(const cs_channel *channel, uint64_t collected)
{
    tell_all(channel, BREAK, channel->team->member, collected);
}

void cs_notify_action(const cs_channel *channel, int action)
{
    tell_all(channel, ACTION, action, 0);
}

void cs_notifications_stop(void)
{
    for (channel_entry *found; (found = cs_map_take(&channels));)
        free(found);
    cs_partials_stop();
}
