/* The messages that carry an eager payload between two nodes of one rank. */
#include <string.h>

#include "support/exercise.h"

enum { FRAGMENT_BYTES = 62 * 1024, HEADS_BYTES = 128, RENDEZVOUS_COUNT = 4000 };

static void ends_around_a_fragment(void)
{
    static char own[FRAGMENT_BYTES], all[2 * FRAGMENT_BYTES];
    for (int bytes = FRAGMENT_BYTES - HEADS_BYTES; bytes <= FRAGMENT_BYTES; bytes++) {
        memset(own, bytes + rank_in(MPI_COMM_WORLD), sizeof own);
        MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, MPI_COMM_WORLD);
        for (int at = 0; at < 2 * bytes; at++)
            EXPECT(all[at] == (char)(bytes + at / bytes));
    }
}

/* The library reads the message only when rank 1 discards it, in MPI_Finalize. */
static void is_given_up(void)
{
    static int out[2 * RENDEZVOUS_COUNT], in[2 * RENDEZVOUS_COUNT];
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    exercise_one(ALLTOALL, comm, 1, false);
    if (rank_in(comm) == 0)
        EXPECT(MPI_Alltoall(out, RENDEZVOUS_COUNT, MPI_INT, in, RENDEZVOUS_COUNT, MPI_INT, comm) !=
               MPI_SUCCESS);
    MPI_Comm_free(&comm);
    exercise_one(ALLTOALL, MPI_COMM_WORLD, RENDEZVOUS_COUNT, false);
}

int main(int argc, char **argv)
{
    start_mpi(MPI_THREAD_SINGLE);
    EXPECT(argc == 2);
    (strcmp(argv[1], "given_up") == 0 ? is_given_up : ends_around_a_fragment)();
    return MPI_Finalize();
}
