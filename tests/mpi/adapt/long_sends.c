/* Prints how many long messages collshim sends for one Alltoall of long blocks. */
#include <stdio.h>

#include "support/exercise.h"

extern int slow_sends;

enum { LONG_COUNT = 12000 };

int main(void)
{
    start_mpi(MPI_THREAD_SINGLE);
    MPI_Barrier(MPI_COMM_WORLD);
    const int before = slow_sends;
    exercise_one(ALLTOALL, MPI_COMM_WORLD, LONG_COUNT, false);
    printf("%d\n", slow_sends - before);
    return MPI_Finalize();
}
