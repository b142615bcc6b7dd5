/* Member 0 decides, in two phases: once all have come, it asks whether each is still there, and one that says
 * yes waits for the outcome. So no member can leave while the others count on it.
 */
#include "transport/muster.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "transport/mail.h"

typedef enum { COME, QUESTION, REPLY, OUTCOME, STAGES } stage;

typedef struct {
    const cs_channel *channel;
    uint64_t sequence;
} muster;

static cs_subject subject_of(const muster *about, stage at)
{
    return (cs_subject){CS_MAIL_MUSTER, about->channel->id, about->sequence * STAGES + at};
}

static void tell(const muster *about, int member, stage at, bool yes)
{
    cs_mail_post(about->channel->team->world_ranks[member], subject_of(about, at), &yes, sizeof yes);
}

static void tell_the_others(const muster *about, stage at, bool yes)
{
    for (int member = 1; member < about->channel->team->size; member++)
        tell(about, member, at, yes);
}

/* Whether `count` letters came by the deadline, and all said yes. */
static bool hear(const muster *about, stage at, int count, double deadline)
{
    bool all = true;
    while (count > 0 && cs_seconds() < deadline) {
        cs_mail_poll();
        cs_letter *letter = cs_mail_take(subject_of(about, at));
        if (!letter) {
            usleep(100);
            continue;
        }
        all &= letter->body[0] != 0;
        cs_mail_discard(letter);
        count--;
    }
    return all && count == 0;
}

static bool all_are_here(const muster *about, double deadline)
{
    const cs_team *team = about->channel->team;
    if (team->member != 0) {
        tell(about, 0, COME, true);
        const bool asked = hear(about, QUESTION, 1, deadline);
        tell(about, 0, REPLY, asked);
        return asked && hear(about, OUTCOME, 1, INFINITY);
    }
    /* A no spares those who come later their wait. */
    const bool came = hear(about, COME, team->size - 1, deadline);
    tell_the_others(about, QUESTION, came);
    if (!came)
        return false;
    const bool all = hear(about, REPLY, team->size - 1, INFINITY);
    tell_the_others(about, OUTCOME, all);
    return all;
}

bool cs_muster(const cs_channel *channel, uint64_t sequence, double seconds)
{
    return all_are_here(&(muster){channel, sequence}, cs_seconds() + seconds);
}
