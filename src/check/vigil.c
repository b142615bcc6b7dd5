#include "check/vigil.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "check/ending.h"
#include "check/hints.h"
#include "transport/mail.h"
#include "transport/note.h"

static const double look_every = 1e-3;
/* Time for other members that saw the same to say so. The lowest of them reports. */
static const double election_seconds = 0.25;

/* Behind a nonblocking call the others go on, and only one that has let go without making it is missed. */
static bool will_not_come(const cs_call *call, const cs_note *note)
{
    if (call->shape->traits & CS_NONBLOCKING)
        return note->last && note->sequence <= call->sequence;
    return note->sequence && note->last_opened < call->sequence &&
           (note->last || note->sequence >= call->sequence);
}

bool cs_vigil_keep_waiting(cs_watch *watch)
{
    cs_vigil *vigil = (cs_vigil *)watch;
    if (!cs_checks_are_on())
        return true;
    const double now = cs_seconds();
    if (vigil->started == 0) {
        vigil->started = now;
        vigil->next_look = now + look_every;
        vigil->stall.stage = CS_STALL_WAITING;
    }
    if (now < vigil->next_look)
        return true;
    vigil->next_look = now + look_every;

    const cs_channel *channel = vigil->call->channel;
    cs_notes_read();
    const cs_news news = cs_notes_about(channel);
    if (news.breaker >= 0)
        return false;
    if (!vigil->all_came && will_not_come(vigil->call, &news.latest)) {
        cs_note_break(channel);
        return false;
    }
    cs_stall_answer_roll_calls();
    if (!vigil->is_patient)
        cs_stall_watch(&vigil->stall, vigil->call, now - vigil->started);
    return true;
}

static void draft_absentee(cs_draft *draft, const cs_call *call, const cs_news *news)
{
    const cs_channel *channel = call->channel;
    const int member = cs_team_ahead(channel->team, -1);
    const cs_note *note = news->first.sequence == call->sequence ? &news->first : &news->latest;
    const char *name = cs_kind_name(note->kind);
    if (note->last)
        cs_draft_other(draft, call, 1, member, note->place, "has called %s after %" PRIu64 " call%s", name,
                       note->sequence - 1, note->sequence == 2 ? "" : "s");
    else
        cs_draft_other(draft, call, 1, member, note->place, "%s %s as call %" PRIu64,
                       note->sequence == call->sequence ? "calls" : "has gone on to", name, note->sequence);
    if (note->last)
        cs_draft_hint(
            draft, "a rank left without making this call. Look for an early return, an exception, or a "
                   "branch that only some ranks take; a rank with nothing to send must call all the same.");
    else
        cs_draft_hint(draft, "%s", cs_hint_call_order);
}

static void report(const cs_call *call, const cs_news *news)
{
    cs_draft draft = cs_draft_begin(CS_CODE_CALL_MISMATCH, CS_SEVERITY_ERROR);
    cs_draft_self(&draft, call, 0, NULL, -1, "calls %s as call %" PRIu64, cs_kind_name(call->arguments->kind),
                  call->sequence);
    draft_absentee(&draft, call, news);
    cs_filed *filed;
    const cs_ruling ruling = cs_draft_file(&draft, call, &filed);
    if (ruling == CS_ABORT)
        cs_end_job(cs_world.self);
    cs_note_ruling(call->channel, (int)ruling);
}

cs_outcome cs_vigil_conclude(const cs_vigil *vigil)
{
    const cs_channel *channel = vigil->call->channel;
    const double elected = cs_seconds() + election_seconds;
    bool reported = false;
    for (;; usleep(1000)) {
        cs_mail_poll();
        cs_notes_read();
        const cs_news news = cs_notes_about(channel);
        /* A member that never waited for the call in question learns of the break in a later one. */
        if (news.ruling >= 0 && news.ruled_sequence < vigil->call->sequence)
            return (cs_outcome){.ruling = CS_TO_LIBRARY};
        if (news.ruling >= 0)
            return (cs_outcome){.ruling = (cs_ruling)news.ruling, .code = CS_CODE_CALL_MISMATCH};
        if (!reported && news.breaker == channel->team->member && cs_seconds() > elected) {
            report(vigil->call, &news);
            reported = true;
        }
    }
}
