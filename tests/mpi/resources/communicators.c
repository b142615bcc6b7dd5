/* Many communicators, and the shared memory that they take. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

void hundreds_live(void)
{
    keep_alive(300, 2000);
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
        MPI_Comm_free(&comm);
    }
}

void made_and_freed(void)
{
    make_use_and_free(5000);
    long long before = peak_bytes();
    make_use_and_free(15000);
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
