/* Makes the calls that its arguments describe, and verifies their results.
 *
 *     mpiexec -n 4 scripted alltoall:8 scatterv:4096:in_place alltoallv:8:half
 *
 * The number is the bytes in each block. `half` calls on the world's lower or upper half. With `one_large`,
 * an Alltoallv has that block only from rank 1 to rank 2, and one int elsewhere.
 */
#include <stdlib.h>
#include <string.h>

#include "support/exercise.h"

static call_kind find_kind(const char *name)
{
    static const char *const names[CALL_COUNT] = {
        "alltoall", "alltoallv",      "alltoallw",           "scatter",
        "scatterv", "reduce_scatter", "reduce_scatter_block"};
    for (call_kind kind = 0; kind < CALL_COUNT; kind++)
        if (strcmp(names[kind], name) == 0)
            return kind;
    fail("no call is named '%s'", name);
}

static void alltoallv_with_one_large_block(int count)
{
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    int to_counts[MAX_RANKS], from_counts[MAX_RANKS], places[MAX_RANKS];
    int *sent = allocate((size_t)size * (size_t)count, sizeof(int));
    int *received = allocate((size_t)size * (size_t)count, sizeof(int));
    for (int peer = 0; peer < size; peer++) {
        to_counts[peer] = rank == 1 && peer == 2 ? count : 1;
        from_counts[peer] = rank == 2 && peer == 1 ? count : 1;
        places[peer] = peer * count;
        sent[places[peer] + to_counts[peer] - 1] = rank + 1;
    }
    MPI_Alltoallv(sent, to_counts, places, MPI_INT, received, from_counts, places, MPI_INT, MPI_COMM_WORLD);
    for (int peer = 0; peer < size; peer++)
        EXPECT(received[places[peer] + from_counts[peer] - 1] == peer + 1);
    free(sent);
    free(received);
}

int main(int argc, char **argv)
{
    start_mpi(MPI_THREAD_SINGLE);
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, 2 * rank_in(MPI_COMM_WORLD) < size_of(MPI_COMM_WORLD), 0, &half);
    for (int i = 1; i < argc; i++) {
        set_context("%s", argv[i]);
        char *rest = argv[i];
        call_kind kind = find_kind(strsep(&rest, ":"));
        EXPECT(rest);
        int count = (int)(parse_number(strsep(&rest, ":")) / (long long)sizeof(int));
        const char *option = rest ? rest : "";
        if (strcmp(option, "one_large") == 0)
            alltoallv_with_one_large_block(count);
        else
            exercise_one(kind, strcmp(option, "half") == 0 ? half : MPI_COMM_WORLD, count,
                         strcmp(option, "in_place") == 0);
    }
    MPI_Comm_free(&half);
    return MPI_Finalize();
}
