#include "transport/opening.h"

#include <string.h>

#include "transport/mail.h"
#include "transport/pause.h"
#include "transport/schedule.h"

enum { CLAIMED_BYTES = 1024 };

/* The next call is likely to resemble this one, and its tray is free now: fetch the lines that it will write.
 */
static void claim_next_tray(const cs_channel *channel, int64_t bytes)
{
    const char *payload = cs_channel_tray(channel, channel->team->member, channel->tray_number + 1)->payload;
    for (int64_t at = -CS_CACHE_LINE; at < cs_min(bytes, CLAIMED_BYTES); at += CS_CACHE_LINE)
        cs_prefetch_to_write(payload + at);
}

static bool collect_from_desks(const cs_channel *channel, const cs_envelope *own, const cs_tray_line *line,
                               cs_envelope *agreed, cs_watch *watch)
{
    const int size = channel->team->size, self = channel->team->member;
    const uint32_t number = channel->tray_number;
    cs_envelope total = *own;
    unsigned pauses = 0;
    for (int member = 0; member < size; member++) {
        if (member == self)
            continue;
        cs_tray *tray = cs_channel_tray(channel, member, number);
        while (atomic_load_explicit(&tray->number, memory_order_acquire) != number)
            if (cs_pause(&pauses) && !watch->keep_waiting(watch))
                return false;
        cs_envelope_merge(&total, &tray->envelope);
    }
    *agreed = total;
    claim_next_tray(channel, line->ridden);
    return true;
}

static bool await_letter(cs_subject subject, cs_envelope *envelope, cs_watch *watch)
{
    cs_letter *letter;
    unsigned pauses = 0;
    for (cs_mail_poll(); !(letter = cs_mail_take(subject)); cs_mail_poll()) {
        cs_pause_between_tests(&pauses);
        if (!watch->keep_waiting(watch))
            return false;
    }
    memcpy(envelope, letter->body, sizeof *envelope);
    cs_mail_discard(letter);
    return true;
}

static bool exchange_by_letter(cs_channel *channel, const cs_envelope *own, cs_envelope *agreed,
                               cs_watch *watch)
{
    const cs_team *team = channel->team;
    const uint64_t rounds = (uint64_t)cs_doubling_rounds(team->size);
    const uint64_t first_serial = channel->openings++ * rounds;
    *agreed = *own;
    for (uint64_t round = 0; round < rounds; round++) {
        cs_doubling_step step = cs_doubling_at(team->size, (int)round, team->member);
        cs_subject subject = {CS_MAIL_ROUND, channel->id, first_serial + round};
        if (step.send_to >= 0)
            cs_mail_post(team->world_ranks[step.send_to], subject, agreed, sizeof *agreed);
        if (step.receive_from < 0)
            continue;
        cs_envelope other;
        if (!await_letter(subject, &other, watch))
            return false;
        if (step.replaces)
            *agreed = other;
        else
            cs_envelope_merge(agreed, &other);
    }
    /* The program may not call MPI again for long, and a letter that is still here would hold up its reader.
     */
    for (unsigned pauses = 0; !cs_mail_delivered(CS_MAIL_ROUND, channel->id); cs_mail_poll()) {
        cs_pause_between_tests(&pauses);
        if (!watch->keep_waiting(watch))
            return false;
    }
    return true;
}

bool cs_opening_collect(cs_channel *channel, const cs_envelope *own, const cs_tray_line *line,
                        cs_envelope *agreed, cs_watch *watch)
{
    if (channel->team->size == 1) {
        *agreed = *own;
        return true;
    }
    if (channel->has_desks ? collect_from_desks(channel, own, line, agreed, watch)
                           : exchange_by_letter(channel, own, agreed, watch))
        return true;
    channel->broken = true;
    return false;
}
