#include "transport/internode.h"

#include "base/memory.h"
#include "transport/p2p/control.h"
#include "transport/p2p/leader_exchange.h"
#include "transport/topo/schedule.h"
#include "transport/wait.h"

enum { MOST_ROUNDS = 64 };

static void show(const cs_channel *channel, const cs_header *header, const cs_slot_line *line)
{
    cs_mailbox_slot *slot = cs_channel_slot(channel, channel->team->member, channel->slot_number);
    memcpy(slot->small_payload, &line->payload_bytes, sizeof line->payload_bytes);
    slot->header = *header;
    slot->fifo = line->fifo;
    atomic_store_explicit(&slot->number, channel->slot_number, memory_order_release);
}

static int payload_bytes_of(const cs_mailbox_slot *slot)
{
    int payload_bytes;
    memcpy(&payload_bytes, slot->small_payload, sizeof payload_bytes);
    return payload_bytes;
}

/* NULL where the watch gave up. */
static const cs_mailbox_slot *wait_for_slot(const cs_channel *channel, int local_rank, cs_watchdog *watchdog)
{
    cs_mailbox_slot *slot =
        cs_channel_slot(channel, channel->node_group.members[local_rank], channel->slot_number);
    unsigned pauses = 0;
    while (atomic_load_explicit(&slot->number, memory_order_acquire) != channel->slot_number)
        if (cs_pause(&pauses) && !watchdog->keep_waiting(watchdog))
            return NULL;
    return slot;
}

/* The bytes at the start of a tray's records that stay in the cell. */
static int staying(const cs_channel *channel, const cs_mailbox_slot *slot, int payload_bytes)
{
    if (!payload_bytes)
        return 0;
    const cs_bundle_head head = cs_bundle_head_of(slot->payload);
    return head.node_group == channel->node_map.group_of[channel->team->member] ? head.bytes : 0;
}

const char *cs_relay_local_bundle(const cs_channel *channel, int member)
{
    const cs_mailbox_slot *slot = cs_channel_slot(channel, member, channel->slot_number);
    return staying(channel, slot, payload_bytes_of(slot)) ? slot->payload : NULL;
}

/* Once one member's payload does not ride, the others' are of no use. */
static cs_aggregation *hold_in_use(const cs_slot_line *line, const cs_header *total)
{
    return total->flags & CS_NOT_EAGER ? NULL : line->buffer;
}

static void load(cs_aggregation *buffer, const cs_channel *channel, const cs_mailbox_slot *slot,
                 int payload_bytes)
{
    if (!buffer)
        return;
    const int skipped = staying(channel, slot, payload_bytes);
    cs_aggregation_add(buffer, slot->payload + skipped, payload_bytes - skipped);
}

static bool gather(const cs_channel *channel, const cs_slot_line *line, cs_header *total,
                   cs_watchdog *watchdog)
{
    load(line->buffer, channel, cs_channel_slot(channel, channel->team->member, channel->slot_number),
         line->payload_bytes);
    for (int local_rank = 1; local_rank < channel->node_group.size; local_rank++) {
        const cs_mailbox_slot *slot = wait_for_slot(channel, local_rank, watchdog);
        if (!slot)
            return false;
        cs_header_merge(total, &slot->header);
        load(hold_in_use(line, total), channel, slot, payload_bytes_of(slot));
    }
    return true;
}

static cs_control_message *await_letter(cs_subject subject, cs_watchdog *watchdog)
{
    cs_control_message *message;
    unsigned pauses = 0;
    for (cs_control_poll(); !(message = cs_control_take(subject)); cs_control_poll()) {
        cs_pause_between_tests(&pauses);
        if (!watchdog->keep_waiting(watchdog))
            return NULL;
    }
    return message;
}

static void take_in(cs_header *total, const cs_header *other, cs_doubling_step step)
{
    if (step.replaces)
        *total = *other;
    else
        cs_header_merge(total, other);
}

static int leader_of(const cs_channel *channel, int node_group)
{
    return node_group < 0 ? -1 : cs_node_map_group(&channel->node_map, node_group).members[0];
}

static uint64_t serial_of(const cs_channel *channel, int round)
{
    return channel->agreements * MOST_ROUNDS + (uint64_t)round;
}

/* For a leader without a hold. One buffer serves all channels, and threads that find it taken make another.
 */
static bool run_with_scratch(const cs_channel *channel, cs_errand *errand, cs_watchdog *watchdog)
{
    static char *_Atomic idle;
    errand->coming = atomic_exchange(&idle, NULL);
    if (!errand->coming)
        errand->coming = cs_must_allocate(CS_LETTER_BYTES);
    const bool met = cs_courier_run(channel, errand, watchdog);
    free(atomic_exchange(&idle, errand->coming));
    return met;
}

static bool exchange_among_leaders(const cs_channel *channel, const cs_slot_line *line, cs_header *total,
                                   cs_watchdog *watchdog)
{
    const int node_groups = channel->node_map.node_groups,
              node_group = channel->node_map.group_of[channel->team->member];
    for (int round = 0; round < cs_doubling_rounds(node_groups); round++) {
        const cs_doubling_step step = cs_doubling_at(node_groups, round, node_group);
        cs_aggregation *buffer = hold_in_use(line, total);
        cs_errand errand = {.serial = serial_of(channel, round),
                            .to = leader_of(channel, step.send_to),
                            .from = leader_of(channel, step.receive_from),
                            .header = *total};
        if (buffer && errand.to >= 0) {
            errand.leaving_bytes = cs_aggregation_split(buffer, node_groups, round, node_group);
            errand.leaving = buffer->spare;
        }
        errand.coming = buffer ? buffer->bundles + buffer->bytes : NULL;
        if (!(buffer ? cs_courier_run : run_with_scratch)(channel, &errand, watchdog))
            return false;
        if (errand.from >= 0)
            take_in(total, &errand.header, step);
        if (buffer)
            cs_aggregation_extend(buffer, errand.coming_bytes);
    }
    return true;
}

/* The program may not call MPI again for long, and a letter that is still here would hold up its reader. */
static bool await_sending(cs_control_message *message, cs_watchdog *watchdog)
{
    for (unsigned pauses = 0; !cs_control_is_sent(message); cs_control_poll()) {
        cs_pause_between_tests(&pauses);
        if (!watchdog->keep_waiting(watchdog))
            return false;
    }
    return true;
}

static bool receive_by_mail(cs_subject subject, cs_doubling_step step, cs_header *total,
                            cs_watchdog *watchdog)
{
    cs_control_message *message = await_letter(subject, watchdog);
    if (!message)
        return false;
    cs_header other;
    memcpy(&other, message->body, sizeof other);
    cs_control_free(message);
    take_in(total, &other, step);
    return true;
}

/* Without contacts there are no tags, and no payload rides. */
static bool exchange_by_mail(const cs_channel *channel, cs_header *total, cs_watchdog *watchdog)
{
    const cs_team *team = channel->team;
    bool met = true;
    for (int round = 0; met && round < cs_doubling_rounds(team->size); round++) {
        const cs_doubling_step step = cs_doubling_at(team->size, round, team->member);
        const cs_subject subject = {CS_CONTROL_AGREEMENT, channel->id, serial_of(channel, round)};
        cs_control_message *sent = step.send_to < 0 ? NULL
                                                    : cs_control_send(team->world_ranks[step.send_to],
                                                                      subject, total, sizeof *total);
        met = (step.receive_from < 0 || receive_by_mail(subject, step, total, watchdog)) &&
              (!sent || await_sending(sent, watchdog));
        if (sent)
            (met ? cs_control_free : cs_control_detach)(sent);
    }
    return met;
}

static bool lead(const cs_channel *channel, const cs_slot_line *line, cs_header *total, cs_watchdog *watchdog)
{
    const bool has_local_peers = channel->node_group.size > 1;
    if ((has_local_peers && !gather(channel, line, total, watchdog)) ||
        !exchange_among_leaders(channel, line, total, watchdog))
        return false;
    if (has_local_peers)
        show(channel, total, line);
    return true;
}

bool cs_relay_exchange(cs_channel *channel, const cs_header *own, const cs_slot_line *line, cs_header *agreed,
                       cs_watchdog *watchdog)
{
    channel->agreements++;
    channel->slot_number++;
    *agreed = *own;
    if (!channel->endpoints)
        return exchange_by_mail(channel, agreed, watchdog);
    if (channel->local_rank == 0)
        return lead(channel, line, agreed, watchdog);
    show(channel, own, line);
    const cs_mailbox_slot *leaders = wait_for_slot(channel, 0, watchdog);
    if (leaders)
        *agreed = leaders->header;
    return leaders != NULL;
}
