/* Prints the time of an 8-byte MPI_Allreduce: the median of many batches, on the slowest rank. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 201, CALLS = 200 };

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double seconds[BATCHES], value = 1, sum;
    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = MPI_Wtime();
        for (int call = 0; call < CALLS; call++)
            MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        seconds[batch] = (MPI_Wtime() - start) / CALLS;
    }
    MPI_Allreduce(MPI_IN_PLACE, seconds, BATCHES, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    qsort(seconds, BATCHES, sizeof *seconds, ascending);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("%.3f us\n", seconds[BATCHES / 2] * 1e6);
    MPI_Finalize();
    return 0;
}
