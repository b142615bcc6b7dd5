/* The shared-memory channel, with threads for ranks. ThreadSanitizer sees one process only, and here it sees
 * both ends of every desk, ring and board.
 *
 * The calls are collshim's own entry points, in a job of one rank. Each thread has a duplicate of
 * MPI_COMM_SELF, and what collshim asks the library about that communicator is answered as for one of RANKS.
 */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#undef fail /* the programs' own serves threads too */

#include "base/real.h"
#include "core/handles/registry.h"
#include "support/exercise.h"
#include "transport/workspace.h"

enum { RANKS = 3, NO_RANK = -1 };

static _Thread_local int rank = NO_RANK;
static pthread_barrier_t barrier;
static cs_real_calls library;

int __real_PMPI_Comm_rank(MPI_Comm comm, int *answer), __real_PMPI_Comm_size(MPI_Comm comm, int *answer);
int __wrap_PMPI_Comm_rank(MPI_Comm comm, int *answer), __wrap_PMPI_Comm_size(MPI_Comm comm, int *answer);
int __wrap_MPI_Comm_rank(MPI_Comm comm, int *answer), __wrap_MPI_Comm_size(MPI_Comm comm, int *answer);
void __real_cs_control_poll(void), __wrap_cs_control_poll(void);

int __wrap_PMPI_Comm_rank(MPI_Comm comm, int *answer)
{
    *answer = rank;
    return rank == NO_RANK ? __real_PMPI_Comm_rank(comm, answer) : MPI_SUCCESS;
}

int __wrap_PMPI_Comm_size(MPI_Comm comm, int *answer)
{
    *answer = RANKS;
    return rank == NO_RANK ? __real_PMPI_Comm_size(comm, answer) : MPI_SUCCESS;
}

int __wrap_MPI_Comm_rank(MPI_Comm comm, int *answer)
{
    return __wrap_PMPI_Comm_rank(comm, answer);
}

int __wrap_MPI_Comm_size(MPI_Comm comm, int *answer)
{
    return __wrap_PMPI_Comm_size(comm, answer);
}

/* A poll takes locks, which would order the threads' accesses and hide a race. */
void __wrap_cs_control_poll(void)
{
    if (rank == NO_RANK)
        __real_cs_control_poll();
}

static int allgather(const void *from, int count, MPI_Datatype type, void *to, int expected,
                     MPI_Datatype expected_type, MPI_Comm comm)
{
    (void)expected, (void)expected_type, (void)comm;
    static const void *blocks[RANKS];
    int size;
    MPI_Type_size(type, &size);
    const size_t bytes = (size_t)count * (size_t)size;
    blocks[rank] = from;
    pthread_barrier_wait(&barrier);
    for (size_t peer = 0; peer < RANKS; peer++)
        memcpy((char *)to + peer * bytes, blocks[peer], bytes);
    pthread_barrier_wait(&barrier);
    return MPI_SUCCESS;
}

static int largest(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    EXPECT(count == 1 && type == MPI_INT64_T && op == MPI_MAX);
    int64_t values[RANKS], *result = to;
    allgather(from, count, type, values, count, type, comm);
    *result = INT64_MIN;
    for (int peer = 0; peer < RANKS; peer++)
        *result = cs_max(*result, values[peer]);
    return MPI_SUCCESS;
}

static MPI_Comm join(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    MPI_Comm comm;
    pthread_mutex_lock(&lock);
    cs_real.Comm_dup(MPI_COMM_SELF, &comm);
    pthread_mutex_unlock(&lock);
    cs_registry_add(comm, CS_KIND_Comm_dup, NULL, true);
    /* A first call would attach the channel after a vote by letter, and all letters go to the one process. */
    cs_channel *channel = &cs_registry_find(comm)->channel;
    cs_endpoint_setup setup;
    EXPECT(cs_channel_prepare(channel, &setup));
    allgather(&setup.own, sizeof setup.own, MPI_BYTE, setup.endpoints, 0, MPI_BYTE, comm);
    cs_channel_attach(channel, &setup);
    EXPECT(channel->is_intranode);
    return comm;
}

static void (*program)(void);

static void *be_rank(void *number)
{
    rank = (int)(intptr_t)number;
    program();
    return NULL;
}

/* Results are verified as they come, and the MPI library, which sees one rank, could give none of them. */
static void run_on_all(void (*what)(void))
{
    pthread_t threads[RANKS];
    program = what;
    for (intptr_t number = 0; number < RANKS; number++)
        assert_int_equal(pthread_create(&threads[number], NULL, be_rank, (void *)number), 0);
    for (int number = 0; number < RANKS; number++)
        assert_int_equal(pthread_join(threads[number], NULL), 0);
}

static void every_call(MPI_Comm comm, int count)
{
    for (call_kind kind = 0; kind < CALL_COUNT; kind++) {
        exercise_one(kind, comm, count, false);
        exercise_one(kind, comm, count, true);
    }
}

static void ride(void)
{
    MPI_Comm comm = join();
    for (int count = 0; count < 1000; count += count / 4 + 1)
        every_call(comm, count);
    MPI_Comm_free(&comm);
}

static void small_payloads_ride_on_the_desks(void **state)
{
    (void)state;
    run_on_all(ride);
}

/* The sizes cut the ring differently, and the two communicators meet in the same rings. */
static void stream(void)
{
    MPI_Comm comms[] = {join(), join()};
    const int counts[] = {9001, MANY, FEW, 20011, 3 * MANY};
    for (int turn = 0; turn < LENGTH(counts); turn++)
        every_call(comms[turn % 2], counts[turn]);
    MPI_Comm_free(&comms[0]);
    MPI_Comm_free(&comms[1]);
}

static void large_payloads_go_through_the_rings(void **state)
{
    (void)state;
    run_on_all(stream);
}

/* So many desks do not fit the segment, and join() insists on one. */
static void come_and_go(void)
{
    for (int round = 0; round < 200; round++) {
        MPI_Comm comm = join();
        exercise_one(round % CALL_COUNT, comm, round, false);
        MPI_Comm_free(&comm);
    }
}

static void desks_are_used_again_when_their_readers_have_left(void **state)
{
    (void)state;
    run_on_all(come_and_go);
}

enum { KEYS = 200 };
static atomic_int claims_won;

static void watch_each_other(void)
{
    MPI_Comm comm = join();
    const uint64_t id = cs_registry_find(comm)->channel.id;
    for (uint64_t key = 1; key <= KEYS; key++) {
        exercise_one(ALLTOALL, comm, FEW, false);
        cs_board_row row;
        cs_board_read(0, &row);
        int seen_here = 0;
        for (int entry = 0; entry < CS_BOARD_THREADS; entry++)
            seen_here += row.threads[entry].channel == id && row.threads[entry].sequence >= key;
        EXPECT(seen_here == RANKS);
        atomic_fetch_add_explicit(&claims_won, cs_board_claim(key), memory_order_relaxed);
    }
    MPI_Comm_free(&comm);
}

static void the_board_shows_every_rank_and_gives_each_claim_to_one(void **state)
{
    (void)state;
    run_on_all(watch_each_other);
    assert_int_equal(claims_won, KEYS);
}

static int start(void **state)
{
    (void)state;
    setenv("COLLSHIM_CONFIG", "{\"trace\": {\"level\": \"off\"}}", 1);
    start_mpi(MPI_THREAD_MULTIPLE);
    /* A rank that is alone on its node has made no segment, and a workspace without a ring. */
    const char *obstacle;
    cs_workspaces_stop();
    cs_world.node_comm = MPI_COMM_SELF;
    cs_board_start(cs_segment_start(cs_board_bytes(), 16 * (int64_t)CS_MIB, &obstacle));
    cs_world.node_size = RANKS;
    cs_world.oversubscribed = true;
    cs_default_watchdog = NULL;
    library = cs_real;
    cs_real.Allgather = allgather;
    cs_real.Allreduce = largest;
    return pthread_barrier_init(&barrier, NULL, RANKS);
}

static int stop(void **state)
{
    (void)state;
    cs_real = library;
    return MPI_Finalize();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_payloads_ride_on_the_desks),
        cmocka_unit_test(large_payloads_go_through_the_rings),
        cmocka_unit_test(desks_are_used_again_when_their_readers_have_left),
        cmocka_unit_test(the_board_shows_every_rank_and_gives_each_claim_to_one),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
