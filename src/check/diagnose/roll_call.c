/* Member 0 decides, in two phases: once all have come, it asks whether each is still there, and one that says
 * yes waits for the outcome. So no member can leave while the others count on it.
 */
#include "check/diagnose/roll_call.h"

#include <math.h>

#include "transport/p2p/control.h"
#include "transport/wait.h"

typedef enum { COME, QUESTION, REPLY, OUTCOME, STAGES } stage;

typedef struct {
    const cs_channel *channel;
    uint64_t sequence;
} roll_call;

static cs_subject subject_of(const roll_call *about, stage at)
{
    return (cs_subject){CS_CONTROL_ROLL_CALL, about->channel->id, about->sequence * STAGES + at};
}

static void tell(const roll_call *about, int member, stage at, bool yes)
{
    cs_control_post(about->channel->team->world_ranks[member], subject_of(about, at), &yes, sizeof yes);
}

static void tell_the_others(const roll_call *about, stage at, bool yes)
{
    for (int member = 1; member < about->channel->team->size; member++)
        tell(about, member, at, yes);
}

/* Whether `count` letters came by the deadline, and all said yes. */
static bool hear(const roll_call *about, stage at, int count, double deadline)
{
    bool all = true;
    for (cs_control_message *message; count > 0; count--, cs_control_free(message)) {
        CS_WAIT(CS_WAIT_SLEEP, NULL,
                (message = cs_control_take(MPI_ANY_SOURCE, subject_of(about, at))) ||
                    cs_seconds() > deadline);
        if (!message)
            break;
        all &= message->body[0] != 0;
    }
    return all && count == 0;
}

static bool all_are_here(const roll_call *about, double deadline)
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

bool cs_roll_call(const cs_channel *channel, uint64_t sequence, double seconds)
{
    return all_are_here(&(roll_call){channel, sequence}, cs_seconds() + seconds);
}
