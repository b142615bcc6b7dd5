/* Built with another MPI than collshim's, as a program and as a module for Python to load. */
#include <mpi.h>
#include <stdio.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    puts("started");
    return MPI_Finalize();
}
