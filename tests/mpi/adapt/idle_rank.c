/* An Alltoallv over the slow link whose blocks are long, but for those of rank 0; and an Alltoall of one int.
 * It ends once they have stayed off the link for a while, or after as many rounds as its argument says. */
#include "support/exercise.h"

extern int slow_sends;

enum { RANKS = 3, LONG_COUNT = 17000, ROUNDS_PER_LOOK = 50 };

static void exchange(int rank, int round)
{
    static int out[RANKS][LONG_COUNT], in[RANKS][LONG_COUNT];
    int counts[RANKS], displacements[RANKS];
    for (int peer = 0; peer < RANKS; peer++) {
        counts[peer] = rank && peer ? LONG_COUNT : 1;
        displacements[peer] = peer * LONG_COUNT;
        out[peer][counts[peer] - 1] = round + rank;
    }
    MPI_Alltoallv(out, counts, displacements, MPI_INT, in, counts, displacements, MPI_INT, MPI_COMM_WORLD);
    for (int peer = 0; peer < RANKS; peer++)
        EXPECT(in[peer][counts[peer] - 1] == round + peer);
}

int main(int argc, char **argv)
{
    start_mpi(MPI_THREAD_SINGLE);
    EXPECT(argc == 2 && size_of(MPI_COMM_WORLD) == RANKS);
    const int most = (int)parse_number(argv[1]);
    for (int round = 0, sends = 1; sends && round < most;) {
        slow_sends = 0;
        for (const int end = round + ROUNDS_PER_LOOK; round < end; round++) {
            exchange(rank_in(MPI_COMM_WORLD), round);
            exercise_one(ALLTOALL, MPI_COMM_WORLD, 1, false);
        }
        MPI_Allreduce(&slow_sends, &sends, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
