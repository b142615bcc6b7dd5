/* Many communicators, and the shared memory that they take. */
#include <glob.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "resources/resources.h"

/* Collective. The resident bytes of collshim's shared memory, each page counted once over all ranks. */
static long long shared_bytes(void)
{
    FILE *mappings = fopen("/proc/self/smaps", "r");
    EXPECT(mappings);
    char line[512];
    long long kibibytes = 0;
    for (bool ours = false; fgets(line, sizeof line, mappings);) {
        bool heading = strcspn(line, "-") < strcspn(line, ":");
        if (heading)
            ours = strstr(line, "memfd:collshim");
        else if (ours && strncmp(line, "Pss:", 4) == 0)
            kibibytes += strtoll(line + 4, NULL, 10);
    }
    fclose(mappings);
    MPI_Allreduce(MPI_IN_PLACE, &kibibytes, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    return kibibytes * 1024;
}

/* Uses each communicator when it is new, and again when all are there. */
static void keep_alive(int count, int ints)
{
    MPI_Comm *comms = allocate((size_t)count, sizeof *comms);
    for (int i = 0; i < count; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        exercise_one((call_kind)(i % CALL_COUNT), comms[i], ints + i % 50, false);
    }
    for (int i = count - 1; i >= 0; i--)
        exercise_one((call_kind)((i + 1) % CALL_COUNT), comms[i], i % 100 ? ints + i % 40 : MANY, true);
    print_largest("shared", shared_bytes());
    for (int i = 0; i < count; i++)
        MPI_Comm_free(&comms[i]);
    free(comms);
}

/* MPICH has about 2,000 contexts. */
void thousands_live(void)
{
#ifdef MPICH_VERSION
    keep_alive(2000, FEW);
#else
    keep_alive(4000, FEW);
#endif
}

/* Nearly all the contexts that MPICH has. */
void intercommunicators_live(void)
{
    enum { COUNT = 1900 };
    const int rank = rank_in(MPI_COMM_WORLD);
    static MPI_Comm comms[COUNT];
    for (int i = 0; i < COUNT; i++) {
        if (i % 2)
            MPI_Comm_dup(comms[i - 1], &comms[i]);
        else
            MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, !rank, 0, &comms[i]);
        exercise_one(ALLTOALL, comms[i], FEW, false);
    }
    for (int i = 0; i < COUNT; i++)
        MPI_Comm_free(&comms[i]);
}

void hundreds_live(void)
{
    keep_alive(300, 2000);
}

/* Libraries make communicators for their messages alone. */
void hundreds_unused(void)
{
    enum { COUNT = 300 };
    static MPI_Comm comms[COUNT];
    for (int i = 0; i < COUNT; i++)
        if (i % 2)
            MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        else
            MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comms[i]);
    keep_alive(8, FEW);
    for (int i = 0; i < COUNT; i++)
        MPI_Comm_free(&comms[i]);
}

/* Its first writing reads debug information, which takes memory once. */
static void await_trace(void)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "collshim-out/*/trace/rank-%d.json", rank_in(MPI_COMM_WORLD));
    glob_t found;
    while (glob(pattern, 0, NULL, &found) != 0)
        usleep(20000);
    globfree(&found);
}

static bool has_trace_thread(void)
{
    glob_t threads;
    bool found = false;
    EXPECT(glob("/proc/self/task/*/comm", 0, NULL, &threads) == 0);
    for (size_t index = 0; index < threads.gl_pathc; index++) {
        char name[32];
        FILE *file = fopen(threads.gl_pathv[index], "r");
        found |= file && fgets(name, sizeof name, file) && strcmp(name, "collshim-trace\n") == 0;
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return found;
}

/* Until the trace is full, its queue holds as many events as the machine makes between two writings. */
static void await_full_trace(void)
{
    while (has_trace_thread())
        usleep(20000);
}

/* No two rounds in a row have a type of the same layout. */
static void send_with_new_type(MPI_Comm comm, int round)
{
    const int rank = rank_in(comm), gap = round % 97 + 1;
    int sent[100] = {round}, received[2] = {0};
    sent[gap] = -round;
    MPI_Datatype type;
    if (round % 2)
        MPI_Type_vector(2, 1, gap, MPI_INT, &type);
    else
        MPI_Type_create_indexed_block(2, 1, (int[]){0, gap}, MPI_INT, &type);
    MPI_Type_commit(&type);
    int counts[MAX_RANKS], places[MAX_RANKS] = {0};
    for (int peer = 0; peer < MAX_RANKS; peer++)
        counts[peer] = 1;
    MPI_Scatterv(rank ? NULL : sent, counts, places, type, received, 2, MPI_INT, 0, comm);
    EXPECT(received[0] == round && received[1] == -round);
    MPI_Type_free(&type);
}

static void make_use_and_free(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        MPI_Comm comm;
        if (round % 3)
            MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        else
            MPI_Comm_split(MPI_COMM_WORLD, 0, -rank_in(MPI_COMM_WORLD), &comm);
        exercise_one((call_kind)(round % CALL_COUNT), comm, round % 500 ? FEW + round % 50 : MANY, false);
        send_with_new_type(comm, round);
        MPI_Comm_free(&comm);
    }
}

void made_and_freed(void)
{
    make_use_and_free(1000);
    await_trace();
    make_use_and_free(4000);
    await_full_trace();
    long long before = peak_bytes();
    make_use_and_free((int)parse_number(getenv("ROUNDS")) - 5000);
    print_largest("growth", peak_bytes() - before);
}

/* The heap that a freed communicator keeps while its events wait to be written. */
void briefly_used(void)
{
    /* So many that what the trace's thread holds meanwhile is little beside them. */
    enum { COMMUNICATORS = 2000 };
    make_use_and_free(COMMUNICATORS);
    await_trace();
    const long long before = (long long)mallinfo2().uordblks;
    make_use_and_free(COMMUNICATORS);
    print_largest("each", ((long long)mallinfo2().uordblks - before) / COMMUNICATORS);
}

/* A call in `between` is on the world. The others are a rank's own, and cost no turn on a shared core. */
static void call_often(int calls, int between)
{
    for (int call = 0; call < calls; call++) {
        const int turn = call / between;
        if (call % between) {
            int received = -1;
            MPI_Alltoall(&call, 1, MPI_INT, &received, 1, MPI_INT, MPI_COMM_SELF);
            EXPECT(received == call);
        } else if (turn % 16) {
            exercise_one((call_kind)(turn % CALL_COUNT), MPI_COMM_WORLD, FEW + turn % 50, false);
        } else {
            MPI_Request request;
            exercise *started = exercise_prepare((call_kind)(turn % CALL_COUNT), MPI_COMM_WORLD, FEW, false);
            exercise_start(started, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            exercise_verify(started);
        }
    }
}

void ten_million_calls(void)
{
    const char *given = getenv("CS_WORLD_CALL_EVERY");
    const int between = given ? (int)parse_number(given) : 100;
    call_often(100000, between);
    await_trace();
    call_often(400000, between);
    long long before = peak_bytes();
    call_often(9500000, between);
    print_largest("growth", peak_bytes() - before);
}

/* Rank 1 dies while the others wait for it in a call. */
void killed(void)
{
    exercise_all(MPI_COMM_WORLD, MANY);
    print_largest("shared", shared_bytes());
    fflush(stdout);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in(MPI_COMM_WORLD) == 1)
        raise(SIGKILL);
    exercise_all(MPI_COMM_WORLD, MANY);
}
