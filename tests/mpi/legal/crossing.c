/* Programs that hang or fail where collshim makes a call of its own in the wrong place. They run on any
 * number of ranks from 2 on. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "legal/legal.h"
#include "support/persistent.h"

static void add_ranks(MPI_Comm comm)
{
    int inter, peers = size_of(comm), sum = 0, again = 0;
    const int one = 1;
    MPI_Request request;
    MPI_Comm_test_inter(comm, &inter);
    if (inter)
        MPI_Comm_remote_size(comm, &peers);
    MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce(&one, &again, 1, MPI_INT, MPI_SUM, comm);
    EXPECT(sum == peers && again == peers);
}

enum { WAITALL, TESTALL, WAITANY, TESTANY, WAITSOME, TESTSOME, WAYS };

static void complete_two(int way, MPI_Request *requests, MPI_Status *statuses)
{
    while (requests[0] != MPI_REQUEST_NULL || requests[1] != MPI_REQUEST_NULL) {
        int done = 0, indices[2];
        MPI_Status some[2];
        if (way == WAITALL)
            MPI_Waitall(2, requests, statuses);
        else if (way == TESTALL)
            MPI_Testall(2, requests, &done, statuses);
        else if (way == WAITANY)
            done = MPI_Waitany(2, requests, indices, some) == MPI_SUCCESS;
        else if (way == TESTANY)
            MPI_Testany(2, requests, indices, &done, some);
        else
            (way == WAITSOME ? MPI_Waitsome : MPI_Testsome)(2, requests, &done, indices, some);
        while (way > TESTALL && done-- > 0)
            statuses[indices[done]] = some[done];
    }
}

/* ROMIO's request advances only while it is tested. The others start the barrier once theirs is complete,
 * which takes rank 0's part. */
void file_request_beside_a_barrier(void)
{
    enum { INTS = 64 };
    MPI_File file;
    MPI_Datatype spread;
    MPI_File_open(MPI_COMM_WORLD, "beside", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_Type_create_resized(MPI_INT, 0, size_of(MPI_COMM_WORLD) * (MPI_Aint)sizeof(int), &spread);
    MPI_File_set_view(file, RANK * (MPI_Offset)sizeof(int), MPI_INT, committed(spread), "native",
                      MPI_INFO_NULL);
    for (int round = 0; round < 2 * WAYS; round++) {
        const int access = round % 2;
        int written[INTS], read[INTS];
        MPI_Request requests[2];
        MPI_Status statuses[2];
        set_context("way %d, with the access in place %d", round / 2, access);
        for (int i = 0; i < INTS; i++)
            written[i] = greeting(RANK, i + round);
        MPI_File_iwrite_at_all(file, 0, written, INTS, MPI_INT, &requests[access]);
        if (RANK != 0)
            MPI_Wait(&requests[access], MPI_STATUS_IGNORE);
        MPI_Ibarrier(MPI_COMM_WORLD, &requests[!access]);
        complete_two(round / 2, requests, statuses);
        MPI_File_sync(file);
        MPI_File_read_at_all(file, 0, read, INTS, MPI_INT, MPI_STATUS_IGNORE);
        for (int i = 0; i < INTS; i++)
            EXPECT(read[i] == written[i]);
    }
    MPI_File_close(&file);
    MPI_Type_free(&spread);
}

/* A message that arrives while the barrier is still waited for keeps its status. */
void message_beside_a_barrier(void)
{
    const int last = size_of(MPI_COMM_WORLD) - 1;
    for (int way = 0; way < WAYS; way++) {
        int message[3] = {0}, count;
        MPI_Request requests[2] = {MPI_REQUEST_NULL};
        MPI_Status statuses[2] = {0};
        if (RANK == last)
            for (int turn = 0; turn < 2; turn++)
                MPI_Ssend((int[]){way, 9}, 2, MPI_INT, 0, 5 + turn, MPI_COMM_WORLD);
        if (RANK == 0) {
            MPI_Recv(message, 3, MPI_INT, last, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Irecv(message, 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[0]);
        }
        for (const double until = MPI_Wtime() + 0.02; RANK == last && MPI_Wtime() < until;)
            continue;
        MPI_Ibarrier(MPI_COMM_WORLD, &requests[1]);
        complete_two(way, requests, statuses);
        if (RANK != 0)
            continue;
        MPI_Get_count(&statuses[0], MPI_INT, &count);
        EXPECT(statuses[0].MPI_SOURCE == last && statuses[0].MPI_TAG == 6 && count == 2 && message[0] == way);
    }
}

/* Open MPI makes one communicator at a time, so none of collshim's could be made behind a pending one. */
void idup_pending_at_a_first_call(void)
{
    const int cut = size_of(MPI_COMM_WORLD) / 2;
    for (int variant = 0; variant < 3; variant++) {
        MPI_Comm inter = connect_groups(cut), used = inter, copy = MPI_COMM_NULL;
        MPI_Request request;
        if (variant == 1)
            MPI_Comm_dup(inter, &used);
        else if (variant == 2)
            MPI_Intercomm_merge(inter, RANK >= cut, &used);
        if (RANK < cut)
            MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
        MPI_Barrier(used);
        add_ranks(used);
        if (RANK >= cut)
            MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        add_ranks(copy);
        MPI_Comm_free(&copy);
        if (variant)
            MPI_Comm_free(&used);
        MPI_Comm_free(&inter);
    }
}

static MPI_Comm inner_copy;

static int copy_inner(MPI_Comm comm, int key, void *extra, void *value, void *copy, int *keep)
{
    (void)comm, (void)key, (void)extra, (void)copy;
    if (*(MPI_Comm *)value != MPI_COMM_NULL)
        MPI_Comm_dup(*(MPI_Comm *)value, &inner_copy);
    *keep = false;
    return MPI_SUCCESS;
}

/* The libraries copy attributes in the order of their keys, or against it. */
void some_ranks_duplicate_in_a_callback(void)
{
    enum { KEYS = 24 };
    int keys[KEYS];
    for (int round = 0; round < KEYS; round++) {
        MPI_Comm outer, inner, copy;
        MPI_Comm_dup(MPI_COMM_WORLD, &outer);
        MPI_Comm_split(outer, RANK % (1 + round % 3) ? MPI_UNDEFINED : 0, 0, &inner);
        MPI_Comm_create_keyval(copy_inner, MPI_COMM_NULL_DELETE_FN, &keys[round], NULL);
        MPI_Comm_set_attr(outer, keys[round], &inner);
        MPI_Comm_dup(outer, &copy);
        add_ranks(copy);
        if (inner != MPI_COMM_NULL) {
            add_ranks(inner_copy);
            MPI_Comm_free(&inner_copy);
            MPI_Comm_free(&inner);
        }
        MPI_Comm_free(&copy);
        MPI_Comm_free(&outer);
    }
    for (int round = 0; round < KEYS; round++)
        MPI_Comm_free_keyval(&keys[round]);
}

static int count_deletion(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)extra;
    ++*(int *)value;
    return MPI_SUCCESS;
}

/* MPICH keeps a communicator, and its attributes, as long as any request refers to it. */
void nothing_holds_a_freed_communicator(void)
{
    int key, deletions = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, count_deletion, &key, NULL);
    for (int round = 0; round < 4; round++) {
        MPI_Comm comm;
        MPI_Request request;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Comm_set_attr(comm, key, &deletions);
        if (round / 2)
            add_ranks(comm);
        PERSISTENT(Barrier)(comm, MPI_INFO_NULL, &request);
        MPI_Request_free(&request);
        (round % 2 ? MPI_Comm_disconnect : MPI_Comm_free)(&comm);
        EXPECT(deletions == round + 1);
    }
    MPI_Comm_free_keyval(&key);
}

static void *add_alone(void *stop)
{
    for (int sum = 0; !*(atomic_bool *)stop; EXPECT(sum == 1))
        MPI_Allreduce(&(int){1}, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
    return NULL;
}

/* ROMIO opens the file that holds a shared pointer on MPI_COMM_SELF. */
void shared_pointer_among_threads(void)
{
    atomic_bool stop = false;
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, add_alone, &stop) == 0);
    for (int round = 0; round < 5; round++) {
        MPI_File file;
        MPI_Offset size;
        MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                      MPI_INFO_NULL, &file);
        MPI_File_write_shared(file, &round, 1, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_get_size(file, &size);
        EXPECT(size >= (MPI_Offset)sizeof round);
        MPI_File_close(&file);
    }
    stop = true;
    pthread_join(thread, NULL);
}
