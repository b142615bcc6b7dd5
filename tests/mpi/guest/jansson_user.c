/* Uses jansson with an allocator of its own, which it sets before MPI_Init, or with an argument after. */
#include <jansson.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { HEADER = 32 };

static int allocations;

static void *take(size_t bytes)
{
    allocations++;
    char *block = malloc(bytes + HEADER);
    return block ? block + HEADER : NULL;
}

static void give_back(void *block)
{
    free((char *)block - HEADER);
}

int main(int argc, char **argv)
{
    if (argc == 1)
        json_set_alloc_funcs(take, give_back);
    MPI_Init(&argc, &argv);
    if (argc > 1)
        json_set_alloc_funcs(take, give_back);
    json_t *number = json_integer(7);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    json_decref(number);
    printf("allocations %d\n", allocations);
    return 0;
}
