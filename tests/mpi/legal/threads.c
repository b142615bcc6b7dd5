/* Threads in collectives at once. */
#include <pthread.h>
#include <semaphore.h>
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

/* A peer's FIFO passes from one of this rank's threads to another by way of that peer, where ThreadSanitizer
 * does not see it. It sees the FIFOs where threads stand for ranks. */
#ifdef __SANITIZE_THREAD__
enum { LARGE = FEW };
#else
enum { LARGE = MANY };
#endif

static void *make_calls(void *argument)
{
    const worker *self = argument;
    for (int round = 0; round < 8 * ALL_CALL_COUNT; round++) {
        int count = (round % 8 == 3 ? (int)LARGE : FEW) + THREADS * round + self->number;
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

enum { ELEMENT_INTS = 16 * 1024 };
static sem_t is_reducing;

static void add_slowly(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    sem_post(&is_reducing);
    usleep(100000);
    for (int i = 0; i < *count * ELEMENT_INTS; i++)
        ((int *)inout)[i] += ((const int *)in)[i];
}

static void *reduce_slowly(void *argument)
{
    static int ones[ELEMENT_INTS], sums[ELEMENT_INTS];
    MPI_Comm pair = *(MPI_Comm *)argument;
    for (int i = 0; i < ELEMENT_INTS; i++)
        ones[i] = 1;
    MPI_Datatype element;
    MPI_Type_contiguous(ELEMENT_INTS, MPI_INT, &element);
    MPI_Type_commit(&element);
    MPI_Op op;
    MPI_Op_create(add_slowly, true, &op);
    MPI_Reduce(ones, sums, 1, element, op, 0, pair);
    for (int i = 0; rank_in(pair) == 0 && i < ELEMENT_INTS; i++)
        EXPECT(sums[i] == 2);
    MPI_Op_free(&op);
    MPI_Type_free(&element);
    return NULL;
}

/* One thread of the root still reads its peer's operand, when another expects that peer's next block. */
void threads_overtake_a_slow_reader(void)
{
    static int blocks[2 * ELEMENT_INTS], block[ELEMENT_INTS];
    MPI_Comm pair, duplicate;
    MPI_Comm_split(MPI_COMM_WORLD, RANK / 2, 0, &pair);
    MPI_Comm_dup(pair, &duplicate);
    const int rank = rank_in(pair);
    for (int i = 0; i < 2 * ELEMENT_INTS; i++)
        blocks[i] = -i;
    sem_init(&is_reducing, false, 0);
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, reduce_slowly, &pair) == 0);
    if (rank == 0)
        sem_wait(&is_reducing);
    else
        pthread_join(thread, NULL);
    MPI_Scatter(blocks, ELEMENT_INTS, MPI_INT, block, ELEMENT_INTS, MPI_INT, 1, duplicate);
    for (int i = 0; i < ELEMENT_INTS; i++)
        EXPECT(block[i] == blocks[rank * ELEMENT_INTS + i]);
    if (rank == 0)
        pthread_join(thread, NULL);
    sem_destroy(&is_reducing);
    MPI_Comm_free(&duplicate);
    MPI_Comm_free(&pair);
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
