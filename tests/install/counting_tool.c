/* A PMPI tool as profilers are: it counts calls, makes one of its own, and prints at MPI_Finalize. */
#include <mpi.h>
#include <stdio.h>

static int calls;

int MPI_Alltoallv(const void *send, const int *send_counts, const int *send_places, MPI_Datatype send_type,
                  void *receive, const int *counts, const int *places, MPI_Datatype type, MPI_Comm comm)
{
    const int result =
        PMPI_Alltoallv(send, send_counts, send_places, send_type, receive, counts, places, type, comm);
    calls++;
    return result;
}

int MPI_Finalize(void)
{
    int rank = 0, total = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Reduce(&calls, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("counted %d\n", total);
    return PMPI_Finalize();
}
