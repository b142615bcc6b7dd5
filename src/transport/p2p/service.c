#include "transport/p2p/service.h"

#include <string.h>

#include "transport/p2p/control.h"
#include "transport/topo/schedule.h"
#include "transport/wait.h"

/* Letters between two ranks keep their order, so the steps need no numbers. */
static cs_subject subject_of(cs_service service)
{
    return (cs_subject){CS_CONTROL_SERVICE, service.channel, service.serial};
}

/* NULL for a member of -1, or for no bytes. */
static cs_control_message *start_send(cs_service service, int member, const void *data, size_t bytes)
{
    if (member < 0 || !bytes)
        return NULL;
    return cs_control_send(service.team->world_ranks[member], subject_of(service), data, bytes);
}

/* The program may not call MPI again for long, and a letter that is still here would hold up its reader. */
static void finish_send(cs_control_message *message)
{
    if (!message)
        return;
    for (unsigned pauses = 0; !cs_control_is_sent(message); cs_control_poll())
        cs_pause_between_tests(&pauses);
    cs_control_free(message);
}

static cs_control_message *await_letter(cs_service service, int member)
{
    const int sender = service.team->world_ranks[member];
    cs_control_message *message;
    unsigned pauses = 0;
    for (cs_control_poll(); !(message = cs_control_take_from(sender, subject_of(service))); cs_control_poll())
        cs_pause_between_tests(&pauses);
    return message;
}

static void receive_from(cs_service service, int member, void *data, size_t bytes)
{
    if (!bytes)
        return;
    cs_control_message *message = await_letter(service, member);
    memcpy(data, message->body, bytes);
    cs_control_free(message);
}

/* Recursive doubling. */
void cs_service_allreduce(cs_service service, void *values, int count, MPI_Datatype type, MPI_Op op)
{
    const cs_team *team = service.team;
    MPI_Aint lower, extent;
    PMPI_Type_get_extent(type, &lower, &extent);
    const size_t bytes = (size_t)count * (size_t)extent;
    for (int round = 0; round < cs_doubling_rounds(team->size); round++) {
        const cs_doubling_step step = cs_doubling_at(team->size, round, team->member);
        cs_control_message *sent = start_send(service, step.send_to, values, bytes);
        if (step.receive_from >= 0 && step.replaces) {
            receive_from(service, step.receive_from, values, bytes);
        } else if (step.receive_from >= 0) {
            cs_control_message *message = await_letter(service, step.receive_from);
            PMPI_Reduce_local(message->body, values, count, type, op);
            cs_control_free(message);
        }
        finish_send(sent);
    }
}

bool cs_service_all(cs_service service, bool own)
{
    int all = own;
    cs_service_allreduce(service, &all, 1, MPI_INT, MPI_LAND);
    return all;
}

/* A binomial tree. */
void cs_service_bcast(cs_service service, void *data, size_t bytes, int root)
{
    const cs_team *team = service.team;
    const int from_root = cs_team_ahead(team, -root);
    for (int reached = 1; reached < team->size; reached *= 2) {
        if (from_root < reached && from_root + reached < team->size)
            finish_send(start_send(service, cs_team_ahead(team, reached), data, bytes));
        else if (from_root >= reached && from_root - reached < reached)
            receive_from(service, cs_team_ahead(team, -reached), data, bytes);
    }
}

/* Bruck's algorithm, with each block in its final place: a run of blocks that wraps goes as two letters. */
void cs_service_allgather(cs_service service, const void *own, size_t bytes, void *all)
{
    const cs_team *team = service.team;
    char *blocks = all, *own_block = blocks + (size_t)team->member * bytes;
    const size_t total = (size_t)team->size * bytes;
    memmove(own_block, own, bytes);
    for (int held = 1; held < team->size; held *= 2) {
        const int to = cs_team_ahead(team, -held), from = cs_team_ahead(team, held);
        const int64_t run = cs_min(held, team->size - held) * (int64_t)bytes;
        char *coming = blocks + (size_t)from * bytes;
        const int64_t sent_to_end = cs_min(run, blocks + total - own_block),
                      received_to_end = cs_min(run, blocks + total - coming);
        cs_control_message *head = start_send(service, to, own_block, (size_t)sent_to_end);
        cs_control_message *tail = start_send(service, to, blocks, (size_t)(run - sent_to_end));
        receive_from(service, from, coming, (size_t)received_to_end);
        receive_from(service, from, blocks, (size_t)(run - received_to_end));
        finish_send(head);
        finish_send(tail);
    }
}

void cs_service_shift(cs_service service, int distance, const void *send, size_t send_bytes, void *receive,
                      size_t receive_bytes)
{
    if (distance == 0) {
        memcpy(receive, send, receive_bytes);
        return;
    }
    cs_control_message *sent = start_send(service, cs_team_ahead(service.team, distance), send, send_bytes);
    receive_from(service, cs_team_ahead(service.team, -distance), receive, receive_bytes);
    finish_send(sent);
}
