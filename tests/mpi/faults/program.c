#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/faults.h"

void all_sizes(void)
{
    exercise_all(MPI_COMM_WORLD, FEW);
    exercise_all(MPI_COMM_WORLD, MANY);
}

/* More than a small disk holds. */
void many_calls(void)
{
    for (int call = 0; call < 1000; call++)
        exercise_one(ALLTOALL, MPI_COMM_WORLD, FEW, false);
}

static bool maps_shared_memory(void)
{
    FILE *mappings = fopen("/proc/self/maps", "r");
    EXPECT(mappings);
    bool found = false;
    for (char line[512]; !found && fgets(line, sizeof line, mappings);)
        found = strstr(line, "memfd:collshim");
    fclose(mappings);
    return found;
}

static void fork_and_await(void (*leave)(int))
{
    EXPECT(maps_shared_memory());
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        leave(maps_shared_memory());
    int status = -1;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

/* Each child begins and ends between the start of a nonblocking call and its end. */
void children(void)
{
    for (int way = 0; way < 4; way++) {
        MPI_Request request;
        exercise *call = exercise_prepare(ALLTOALLV, MPI_COMM_WORLD, FEW + way, false);
        exercise_start(call, &request);
        /* NOLINTBEGIN(cert-env33-c) */
        if (way < 2) {
            fork_and_await(way ? exit : _exit);
        } else if (way == 2) {
            const int status = system("exit 7");
            EXPECT(WIFEXITED(status) && WEXITSTATUS(status) == 7);
        } else {
            char text[16] = "";
            FILE *answer = popen("echo child", "r");
            EXPECT(answer && fread(text, 1, sizeof text, answer) == 6 && pclose(answer) == 0);
        }
        /* NOLINTEND(cert-env33-c) */
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        exercise_verify(call);
        all_sizes();
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void add_or_die(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)type;
    if (rank_in(MPI_COMM_WORLD) == 1)
        raise(SIGKILL);
    for (int index = 0; index < *count; index++)
        ((int *)in_out)[index] += ((int *)in)[index];
}

/* Rank 1 dies with the first piece, while the others still have most of its share to give it. */
void die_in_mid_call(void)
{
    enum { INTS = 2000000 };
    int *sent = allocate((size_t)size_of(MPI_COMM_WORLD) * INTS, sizeof(int)),
        *sums = allocate(INTS, sizeof(int));
    MPI_Op op;
    MPI_Op_create(add_or_die, true, &op);
    MPI_Reduce_scatter_block(sent, sums, INTS, MPI_INT, op, MPI_COMM_WORLD);
    free(sent);
    free(sums);
}

void write_file(void)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    MPI_File file;
    EXPECT(MPI_File_open(MPI_COMM_WORLD, "résultat du jour.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY,
                         MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_write_at_all(file, rank, &"0123456789"[rank], 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void count_turns(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)in, (void)type;
    static int turns;
    for (int index = 0; index < *count; index++)
        ((double *)in_out)[index] = ++turns + 0.5;
}

/* With check.results, a finding that shows real numbers. */
void wrong_sum(void)
{
    double sent[MAX_RANKS] = {0}, sum;
    MPI_Op op;
    MPI_Op_create(count_turns, true, &op);
    MPI_Reduce_scatter_block(sent, &sum, 1, MPI_DOUBLE, op, MPI_COMM_WORLD);
    MPI_Op_free(&op);
}

void wrong_type(void)
{
    int sent[MAX_RANKS] = {0}, received[MAX_RANKS];
    MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_FLOAT, MPI_COMM_WORLD);
}
