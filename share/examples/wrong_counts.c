/* A wrong program, from two ranks up: it gives MPI_Alltoallv its send counts as the receive counts too.
 *
 * That works only while every two ranks send each other equally much. The fix is to learn the receive counts:
 *     MPI_Alltoall(counts, 1, MPI_INT, receive_counts, 1, MPI_INT, MPI_COMM_WORLD);
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* Each rank has found another number of particles that belong to its peers. */
static void migrate(int rank, int ranks)
{
    int each = rank + 2;
    int *counts = calloc((size_t)ranks, sizeof *counts);
    int *offsets = calloc((size_t)ranks, sizeof *offsets);
    int *leaving = calloc((size_t)ranks, (size_t)each * sizeof *leaving);
    int *arriving = calloc((size_t)ranks, (size_t)each * sizeof *arriving);
    if (!counts || !offsets || !leaving || !arriving) {
        perror("wrong_counts");
        exit(EXIT_FAILURE);
    }
    for (int peer = 0; peer < ranks; peer++) {
        counts[peer] = each;
        offsets[peer] = peer * each;
    }
    MPI_Alltoallv(leaving, counts, offsets, MPI_INT, arriving, counts, offsets, MPI_INT, MPI_COMM_WORLD);
    printf("rank %d believes that %d particles arrived\n", rank, ranks * each);
    free(counts);
    free(offsets);
    free(leaving);
    free(arriving);
}

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    migrate(rank, ranks);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
