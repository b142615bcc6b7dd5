#include "transport/p2p/sendrecv.h"

#include <string.h>

static bool try_receive(int world_rank, cs_subject subject, void *in, int64_t *bytes)
{
    cs_control_poll();
    cs_control_message *message = cs_control_take(world_rank, subject);
    if (!message)
        return false;
    *bytes = (int64_t)message->size;
    memcpy(in, message->body, message->size);
    cs_control_free(message);
    return true;
}

/* The program may not call MPI again for long, and a message that is still here would hold up its receiver.
 * So this waits for the send too. */
int64_t cs_control_sendrecv(const cs_team *team, cs_subject subject, int to, const void *out, size_t bytes,
                            int from, void *in, cs_watchdog *watchdog)
{
    cs_control_message *sent = to < 0 ? NULL : cs_control_send(team->world_ranks[to], subject, out, bytes);
    int64_t received = 0;
    const bool met = (from < 0 || CS_WAIT(CS_WAIT_LIBRARY, watchdog,
                                          try_receive(team->world_ranks[from], subject, in, &received))) &&
                     (!sent || CS_WAIT(CS_WAIT_LIBRARY, watchdog, cs_control_is_sent(sent)));
    if (sent)
        (met ? cs_control_free : cs_control_detach)(sent);
    return met ? received : -1;
}
