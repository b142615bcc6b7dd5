#include "core/messages/message.h"

#include <stdlib.h>

cs_message_table cs_messages;
_Thread_local bool cs_thread_started_mpi;

void cs_messages_start(void)
{
    if (cs_settings->check.calls == CS_CHECK_ALL &&
        (cs_messages.slots = calloc(1 << CS_MESSAGE_SLOT_BITS, sizeof *cs_messages.slots)))
        cs_message_sums_start();
    cs_thread_started_mpi = cs_messages_are_watched();
}

void cs_messages_stop(void)
{
    cs_thread_started_mpi = false;
    cs_message_sums_stop();
}

bool cs_other_thread_counts_messages(void)
{
    if (!cs_messages_are_watched())
        return false;
    if (!cs_threaded)
        return true;
    if (!atomic_load_explicit(&cs_message_sums.are_lost, memory_order_relaxed))
        cs_message_sums.are_lost = true;
    return false;
}

void cs_message_count_received(const cs_communicator *communicator, const MPI_Status *status)
{
    const cs_team *team = communicator->channel.team;
    if (!cs_thread_counts_messages())
        return;
    cs_board_count_call();
    if (!status)
        cs_message_sums.lack_receives = true;
    else if ((unsigned)status->MPI_SOURCE < (unsigned)team->remote.size)
        cs_message_sums_add(CS_RECEIVES, team->world_ranks[team->remote.first + status->MPI_SOURCE],
                            communicator->channel.id, status->MPI_TAG);
}

void cs_message_displace(const cs_message *persistent)
{
    if (!cs_message_has_wildcard(persistent))
        cs_message_sums_spoil(persistent->direction, persistent->peer, persistent->channel, persistent->tag);
}

int cs_message_prepared(int result, cs_message_side direction, MPI_Comm comm, int peer, int tag,
                        const MPI_Request *request)
{
    cs_message message;
    if (direction == CS_RECEIVES)
        cs_messages.has_persistent_receives = true;
    if (result == MPI_SUCCESS && cs_message_describe(&message, direction, comm, peer, tag) &&
        cs_thread_counts_messages()) {
        message.is_persistent = true;
        cs_message_remember(&message, *request);
    }
    return result;
}

static cs_message *find(MPI_Request request)
{
    cs_message *slot = cs_message_slot(request);
    return slot->channel && slot->request == request ? slot : NULL;
}

void cs_messages_restart(int count, const MPI_Request *requests)
{
    cs_history_add(&cs_history.messages, 1);
    if (!requests || !cs_thread_counts_messages() || !cs_messages_are_watched())
        return;
    for (int index = 0; index < count; index++) {
        cs_message *message = find(requests[index]);
        if (message && message->is_persistent) {
            message->waits = 0;
            cs_message_count(message);
        }
    }
}

void cs_message_forget(const MPI_Request *request)
{
    cs_message *message = request && cs_thread_counts_messages() ? find(*request) : NULL;
    if (message)
        *message = (cs_message){0};
}

/* Whether it succeeds shows only in a status that collshim may never see. */
void cs_message_cancel(const MPI_Request *request)
{
    if (!request || !cs_thread_counts_messages() || !cs_messages_are_watched())
        return;
    const cs_message *message = find(*request);
    cs_messages.epochs[CS_SENDS]++;
    cs_messages.epochs[CS_RECEIVES]++;
    if (message)
        cs_message_displace(message);
    else
        cs_message_sums.are_lost = true;
}

const cs_message *cs_message_of(MPI_Request request, bool is_awaited)
{
    const cs_message *message = find(request);
    return message && message->waits == is_awaited ? message : NULL;
}
