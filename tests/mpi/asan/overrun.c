/* The last int of argv[1], "send" or "receive", is missing from the heap block. Any other word is correct. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS = 2, COUNT = 3 };

static int *buffer(const char *name, const char *too_short)
{
    return calloc(RANKS * COUNT - (strcmp(name, too_short) == 0), sizeof(int));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int *sent = buffer("send", argv[1]), *received = buffer("receive", argv[1]);
    MPI_Alltoall(sent, COUNT, MPI_INT, received, COUNT, MPI_INT, MPI_COMM_WORLD);
    free(sent);
    free(received);
    return MPI_Finalize();
}
