/* Threads in collectives at once. */
#include <pthread.h>
#include <unistd.h>

#include "legal/legal.h"

enum { THREADS = 3 };

typedef struct {
    pthread_t thread;
    int number;
    MPI_Comm comm;
} worker;

/* Each rank starts its threads in another order, each once the one before is surely waiting in its first
 * call. A lock that is held while waiting would deadlock. */
static void run_workers(void *(*work)(void *))
{
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i].number = i;
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
    }
    for (int i = 0; i < THREADS; i++) {
        worker *next = &workers[(i + RANK) % THREADS];
        EXPECT(pthread_create(&next->thread, NULL, work, next) == 0);
        usleep(20000);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        MPI_Comm_free(&workers[i].comm);
    }
}

static void *make_calls(void *argument)
{
    const worker *self = argument;
    for (int round = 0; round < 8 * ALL_CALL_COUNT; round++) {
        int count = (round % 8 == 3 ? MANY : FEW) + THREADS * round + self->number;
        exercise_one((call_kind)((round + self->number) % ALL_CALL_COUNT), self->comm, count, round % 3 == 0);
    }
    return NULL;
}

/* Twice, so that new threads follow ones that have ended. */
void threads(void)
{
    run_workers(make_calls);
    run_workers(make_calls);
}

static void *make_one_block_calls(void *argument)
{
    const worker *self = argument;
    for (int round = 0; round < 4; round++)
        exercise_one_block_calls(self->number ? self->comm : MPI_COMM_WORLD,
                                 MANY + THREADS * round + self->number);
    return NULL;
}

/* All these communicators have the same node leaders, whose calls in the library must not meet. */
void threads_beside_the_world(void)
{
    run_workers(make_one_block_calls);
}

static void *make_communicators(void *argument)
{
    const worker *self = argument;
    for (int round = 0; round < 6; round++) {
        MPI_Comm child;
        if (round % 2)
            MPI_Comm_dup(self->comm, &child);
        else
            MPI_Comm_split(self->comm, 0, -RANK, &child);
        exercise_all(child, FEW + THREADS * round + self->number);
        MPI_Comm_free(&child);
    }
    return NULL;
}

void threads_make_communicators(void)
{
    run_workers(make_communicators);
}

static void *call_on_self(void *argument)
{
    const worker *self = argument;
    const double end = MPI_Wtime() + 0.3;
    for (int sent = self->number; MPI_Wtime() < end; sent += THREADS) {
        int sum = -1, received = -1;
        MPI_Allreduce(&sent, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
        MPI_Alltoall(&sent, 1, MPI_INT, &received, 1, MPI_INT, MPI_COMM_SELF);
        EXPECT(sum == sent && received == sent);
    }
    return NULL;
}

/* With one rank, the calls match in any order. */
void threads_share_comm_self(void)
{
    run_workers(call_on_self);
}
