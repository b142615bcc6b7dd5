/* The part of a program that scripts/time-apps compares. */
#ifndef TIMED_STOPWATCH_H
#define TIMED_STOPWATCH_H

#include <mpi.h>
#include <stdio.h>

static inline double stopwatch_start(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

/* Prints the slowest rank's time. */
static inline void stopwatch_stop(double start)
{
    double seconds = MPI_Wtime() - start;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("stopwatch %.6f\n", seconds);
}

#endif
