/* Member 0 decides, in two phases: once all have come, it asks whether each is still there, and one that says
 * yes waits for the outcome. So no member can leave while the others count on it.
 */
#include "check/diagnose/roll_call.h"

#include <math.h>

#include "transport/p2p/control.h"
#include "transport/wait.h"

typedef enum { ARRIVAL, QUESTION, REPLY, OUTCOME, PHASES } phase;

typedef struct {
    const cs_channel *channel;
    uint64_t sequence;
} roll_call;

static cs_subject subject_of(const roll_call *roll, phase at)
{
    return (cs_subject){CS_CONTROL_ROLL_CALL, roll->channel->id, roll->sequence * PHASES + at};
}

static void send_vote(const roll_call *roll, int member, phase at, bool yes)
{
    cs_control_post(roll->channel->team->world_ranks[member], subject_of(roll, at), &yes, sizeof yes);
}

static void send_to_others(const roll_call *roll, phase at, bool yes)
{
    for (int member = 1; member < roll->channel->team->size; member++)
        send_vote(roll, member, at, yes);
}

/* Whether `count` messages came by the deadline, and all said yes. */
static bool receive_votes(const roll_call *roll, phase at, int count, double deadline)
{
    bool all = true;
    for (cs_control_message *message; count > 0; count--, cs_control_free(message)) {
        CS_WAIT(CS_WAIT_SLEEP, NULL,
                (message = cs_control_take(MPI_ANY_SOURCE, subject_of(roll, at))) || cs_seconds() > deadline);
        if (!message)
            break;
        all &= message->body[0] != 0;
    }
    return all && count == 0;
}

static bool all_are_here(const roll_call *roll, double deadline)
{
    const cs_team *team = roll->channel->team;
    if (team->member != 0) {
        send_vote(roll, 0, ARRIVAL, true);
        const bool asked = receive_votes(roll, QUESTION, 1, deadline);
        send_vote(roll, 0, REPLY, asked);
        return asked && receive_votes(roll, OUTCOME, 1, INFINITY);
    }
    /* A no spares those who come later their wait. */
    const bool came = receive_votes(roll, ARRIVAL, team->size - 1, deadline);
    send_to_others(roll, QUESTION, came);
    if (!came)
        return false;
    const bool all = receive_votes(roll, REPLY, team->size - 1, INFINITY);
    send_to_others(roll, OUTCOME, all);
    return all;
}

bool cs_roll_call(const cs_channel *channel, uint64_t sequence, double seconds)
{
    return all_are_here(&(roll_call){channel, sequence}, cs_seconds() + seconds);
}
