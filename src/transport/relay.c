#include "transport/relay.h"

#include "base/memory.h"
#include "transport/courier.h"
#include "transport/mail.h"
#include "transport/pause.h"
#include "transport/schedule.h"

enum { MOST_ROUNDS = 64 };

static void show(const cs_channel *channel, const cs_envelope *envelope, const cs_tray_line *line)
{
    cs_tray *tray = cs_channel_tray(channel, channel->team->member, channel->tray_number);
    memcpy(tray->small_payload, &line->ridden, sizeof line->ridden);
    tray->envelope = *envelope;
    tray->ring = line->ring;
    atomic_store_explicit(&tray->number, channel->tray_number, memory_order_release);
}

static int ridden_on(const cs_tray *tray)
{
    int ridden;
    memcpy(&ridden, tray->small_payload, sizeof ridden);
    return ridden;
}

/* NULL where the watch gave up. */
static const cs_tray *await_tray(const cs_channel *channel, int seat, cs_watch *watch)
{
    cs_tray *tray = cs_channel_tray(channel, channel->cell.members[seat], channel->tray_number);
    unsigned pauses = 0;
    while (atomic_load_explicit(&tray->number, memory_order_acquire) != channel->tray_number)
        if (cs_pause(&pauses) && !watch->keep_waiting(watch))
            return NULL;
    return tray;
}

/* The bytes at the start of a tray's records that stay in the cell. */
static int staying(const cs_channel *channel, const cs_tray *tray, int ridden)
{
    if (!ridden)
        return 0;
    const cs_label label = cs_label_of(tray->payload);
    return label.cell == channel->roster.cell_of[channel->team->member] ? label.bytes : 0;
}

const char *cs_relay_neighbours_record(const cs_channel *channel, int member)
{
    const cs_tray *tray = cs_channel_tray(channel, member, channel->tray_number);
    return staying(channel, tray, ridden_on(tray)) ? tray->payload : NULL;
}

/* Once one member's payload does not ride, the others' are of no use. */
static cs_hold *hold_in_use(const cs_tray_line *line, const cs_envelope *total)
{
    return total->flags & CS_NOT_RIDING ? NULL : line->hold;
}

static void load(cs_hold *hold, const cs_channel *channel, const cs_tray *tray, int ridden)
{
    if (!hold)
        return;
    const int skipped = staying(channel, tray, ridden);
    cs_hold_add(hold, tray->payload + skipped, ridden - skipped);
}

static bool gather(const cs_channel *channel, const cs_tray_line *line, cs_envelope *total, cs_watch *watch)
{
    load(line->hold, channel, cs_channel_tray(channel, channel->team->member, channel->tray_number),
         line->ridden);
    for (int seat = 1; seat < channel->cell.size; seat++) {
        const cs_tray *tray = await_tray(channel, seat, watch);
        if (!tray)
            return false;
        cs_envelope_merge(total, &tray->envelope);
        load(hold_in_use(line, total), channel, tray, ridden_on(tray));
    }
    return true;
}

static cs_letter *await_letter(cs_subject subject, cs_watch *watch)
{
    cs_letter *letter;
    unsigned pauses = 0;
    for (cs_mail_poll(); !(letter = cs_mail_take(subject)); cs_mail_poll()) {
        cs_pause_between_tests(&pauses);
        if (!watch->keep_waiting(watch))
            return NULL;
    }
    return letter;
}

static void take_in(cs_envelope *total, const cs_envelope *other, cs_doubling_step step)
{
    if (step.replaces)
        *total = *other;
    else
        cs_envelope_merge(total, other);
}

static int leader_of(const cs_channel *channel, int cell)
{
    return cell < 0 ? -1 : cs_roster_cell(&channel->roster, cell).members[0];
}

static uint64_t serial_of(const cs_channel *channel, int round)
{
    return channel->openings * MOST_ROUNDS + (uint64_t)round;
}

/* For a leader without a hold. One buffer serves all channels, and threads that find it taken make another.
 */
static bool run_with_scratch(const cs_channel *channel, cs_errand *errand, cs_watch *watch)
{
    static char *_Atomic idle;
    errand->coming = atomic_exchange(&idle, NULL);
    if (!errand->coming)
        errand->coming = cs_must_allocate(CS_LETTER_BYTES);
    const bool met = cs_courier_run(channel, errand, watch);
    free(atomic_exchange(&idle, errand->coming));
    return met;
}

static bool exchange_among_leaders(const cs_channel *channel, const cs_tray_line *line, cs_envelope *total,
                                   cs_watch *watch)
{
    const int cells = channel->roster.cells, cell = channel->roster.cell_of[channel->team->member];
    for (int round = 0; round < cs_doubling_rounds(cells); round++) {
        const cs_doubling_step step = cs_doubling_at(cells, round, cell);
        cs_hold *hold = hold_in_use(line, total);
        cs_errand errand = {.serial = serial_of(channel, round),
                            .to = leader_of(channel, step.send_to),
                            .from = leader_of(channel, step.receive_from),
                            .envelope = *total};
        if (hold && errand.to >= 0) {
            errand.leaving_bytes = cs_hold_split(hold, cells, round, cell);
            errand.leaving = hold->spare;
        }
        errand.coming = hold ? hold->records + hold->bytes : NULL;
        if (!(hold ? cs_courier_run : run_with_scratch)(channel, &errand, watch))
            return false;
        if (errand.from >= 0)
            take_in(total, &errand.envelope, step);
        if (hold)
            cs_hold_extend(hold, errand.coming_bytes);
    }
    return true;
}

/* The program may not call MPI again for long, and a letter that is still here would hold up its reader. */
static bool await_sending(cs_letter *letter, cs_watch *watch)
{
    for (unsigned pauses = 0; !cs_mail_is_sent(letter); cs_mail_poll()) {
        cs_pause_between_tests(&pauses);
        if (!watch->keep_waiting(watch))
            return false;
    }
    return true;
}

static bool receive_by_mail(cs_subject subject, cs_doubling_step step, cs_envelope *total, cs_watch *watch)
{
    cs_letter *letter = await_letter(subject, watch);
    if (!letter)
        return false;
    cs_envelope other;
    memcpy(&other, letter->body, sizeof other);
    cs_mail_discard(letter);
    take_in(total, &other, step);
    return true;
}

/* Without contacts there are no tags, and no payload rides. */
static bool exchange_by_mail(const cs_channel *channel, cs_envelope *total, cs_watch *watch)
{
    const cs_team *team = channel->team;
    bool met = true;
    for (int round = 0; met && round < cs_doubling_rounds(team->size); round++) {
        const cs_doubling_step step = cs_doubling_at(team->size, round, team->member);
        const cs_subject subject = {CS_MAIL_ROUND, channel->id, serial_of(channel, round)};
        cs_letter *sent = step.send_to < 0
                              ? NULL
                              : cs_mail_send(team->world_ranks[step.send_to], subject, total, sizeof *total);
        met = (step.receive_from < 0 || receive_by_mail(subject, step, total, watch)) &&
              (!sent || await_sending(sent, watch));
        if (sent)
            (met ? cs_mail_discard : cs_mail_leave)(sent);
    }
    return met;
}

static bool lead(const cs_channel *channel, const cs_tray_line *line, cs_envelope *total, cs_watch *watch)
{
    const bool has_cell = channel->cell.size > 1;
    if ((has_cell && !gather(channel, line, total, watch)) ||
        !exchange_among_leaders(channel, line, total, watch))
        return false;
    if (has_cell)
        show(channel, total, line);
    return true;
}

bool cs_relay_exchange(cs_channel *channel, const cs_envelope *own, const cs_tray_line *line,
                       cs_envelope *agreed, cs_watch *watch)
{
    channel->openings++;
    channel->tray_number++;
    *agreed = *own;
    if (!channel->contacts)
        return exchange_by_mail(channel, agreed, watch);
    if (channel->seat == 0)
        return lead(channel, line, agreed, watch);
    show(channel, own, line);
    const cs_tray *leaders = await_tray(channel, 0, watch);
    if (leaders)
        *agreed = leaders->envelope;
    return leaders != NULL;
}
