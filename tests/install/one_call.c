/* One correct call, for two ranks. */
#include <mpi.h>

int main(void)
{
    const int counts[] = {1, 1}, places[] = {0, 1};
    int rank = 0, received[2] = {0};
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int sent[] = {10 + rank, 20 + rank};
    MPI_Alltoallv(sent, counts, places, MPI_INT, received, counts, places, MPI_INT, MPI_COMM_WORLD);
    MPI_Finalize();
    return received[0] != 10 * (rank + 1) || received[1] != received[0] + 1;
}
