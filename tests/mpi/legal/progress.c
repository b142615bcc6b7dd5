/* The program's own messages and nonblocking calls, in flight around collshim's. */
#include <stdlib.h>
#include <unistd.h>

#include "legal/legal.h"

void wildcard_receive(void)
{
    int message = 0, done;
    MPI_Request request;
    MPI_Status status;
    MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    exercise_all(MPI_COMM_WORLD, FEW);
    exercise_all(MPI_COMM_WORLD, MANY);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    EXPECT(!done);

    int next = (RANK + 1) % RANKS, previous = (RANK + RANKS - 1) % RANKS;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(&(int){greeting(RANK, next)}, 1, MPI_INT, next, 9, MPI_COMM_WORLD);
    MPI_Wait(&request, &status);
    EXPECT(message == greeting(previous, RANK) && status.MPI_TAG == 9);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &done, MPI_STATUS_IGNORE);
    EXPECT(!done);
}

/* Even ranks enter the collective with a transfer pending. Their partners join only when it is complete,
 * which at this size needs MPI to progress on both ends. */
static void transfer_during(call_kind kind, bool waiter_sends)
{
    enum { INTS = 1 << 20 };
    int *message = allocate(INTS, sizeof(int)), partner = RANK ^ 1;
    bool waiter = RANK % 2 == 0, sender = waiter == waiter_sends;
    message[INTS - 1] = sender ? greeting(RANK, partner) : 0;
    MPI_Request request;
    if (sender)
        MPI_Issend(message, INTS, MPI_INT, partner, 0, MPI_COMM_WORLD, &request);
    else
        MPI_Irecv(message, INTS, MPI_INT, partner, 0, MPI_COMM_WORLD, &request);
    if (!waiter)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    exercise_one(kind, MPI_COMM_WORLD, FEW, false);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT(sender || message[INTS - 1] == greeting(partner, RANK));
    free(message);
}

void pending_transfers(void)
{
    for (call_kind kind = 0; kind < CALL_COUNT; kind++) {
        transfer_during(kind, false);
        transfer_during(kind, true);
    }
}

/* Many nonblocking calls are open across blocking ones, and complete in another order on each rank. */
void nonblocking_between(void)
{
    enum { OPEN = 10 * CALL_COUNT };
    exercise *calls[OPEN];
    MPI_Request requests[OPEN];
    for (int i = 0; i < OPEN; i++) {
        calls[i] = exercise_prepare((call_kind)(i % CALL_COUNT), MPI_COMM_WORLD, i + 1, false);
        exercise_start(calls[i], &requests[i]);
        if (i < CALL_COUNT || i == OPEN - 1)
            exercise_all(MPI_COMM_WORLD, i == 3 ? MANY : FEW + i);
    }
    for (int i = 0; i < OPEN; i++) {
        int which = (i + 11 * RANK) % OPEN;
        MPI_Wait(&requests[which], MPI_STATUS_IGNORE);
        exercise_verify(calls[which]);
    }
    exercise_all(MPI_COMM_WORLD, FEW);
}

static void await_token(MPI_Comm comm)
{
    if (RANK > 0)
        MPI_Recv(NULL, 0, MPI_INT, RANK - 1, 0, comm, MPI_STATUS_IGNORE);
}

static void pass_token(MPI_Comm comm)
{
    if (RANK < RANKS - 1)
        MPI_Ssend(NULL, 0, MPI_INT, RANK + 1, 0, comm);
}

/* A rank starts its calls only after the one before it has started all of them, and completes them only after
 * that one has, so the peers sit in MPI_Recv at both moments. The first calls on the communicator are these.
 */
void nonblocking_never_waits(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    const int batches[] = {1, CALL_COUNT, 300};
    for (int batch = 0; batch < LENGTH(batches); batch++) {
        exercise *calls[300];
        MPI_Request requests[300];
        await_token(comm);
        for (int i = 0; i < batches[batch]; i++) {
            calls[i] = exercise_prepare((call_kind)(i % CALL_COUNT), comm, FEW + i, false);
            exercise_start(calls[i], &requests[i]);
        }
        pass_token(comm);
        await_token(comm);
        for (int i = 0; i < batches[batch]; i++) {
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
            exercise_verify(calls[i]);
        }
        pass_token(comm);
        exercise_all(comm, FEW + batch);
    }
    MPI_Comm_free(&comm);
}

static void meet(int how)
{
    int sent[RANKS] = {0}, received[RANKS];
    if (how == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    else if (how == 1)
        MPI_Allreduce(sent, received, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    else
        MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, MPI_COMM_WORLD);
}

static bool take_if_there(int how, int *value)
{
    int found;
    MPI_Message message;
    if (how == 0)
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    else
        MPI_Improbe(0, 0, MPI_COMM_WORLD, &found, &message, MPI_STATUS_IGNORE);
    if (found && how == 0)
        MPI_Recv(value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (found)
        MPI_Mrecv(value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    return found;
}

/* MPI does not promise that rank 1 finds them, but on the libraries it does. It comes last, so that it never
 * waits in the collective. */
void messages_before_a_collective(void)
{
    enum { WAYS = 3, CANCELLING = 2, LATE_MICROSECONDS = 20000 };
    for (int round = 0; round < WAYS * WAYS; round++) {
        const int how = round % WAYS;
        int value = -1, cancelled;
        MPI_Request request;
        MPI_Status status;
        if (RANK == 1 && how == CANCELLING)
            MPI_Irecv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
        meet(0);
        usleep(RANK == 1 ? 2 * LATE_MICROSECONDS : LATE_MICROSECONDS);
        if (RANK == 0)
            MPI_Send(&round, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
        meet(round / WAYS);
        if (RANK == 1 && how == CANCELLING) {
            MPI_Cancel(&request);
            MPI_Wait(&request, &status);
            MPI_Test_cancelled(&status, &cancelled);
            EXPECT(!cancelled && value == round);
        } else if (RANK == 1) {
            EXPECT(take_if_there(how, &value) && value == round && !take_if_there(how, &value));
        }
    }
}
