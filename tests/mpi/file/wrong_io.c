/* A PMPI tool whose collective reads and writes leave out the last rank's last value, for the benchmark to
 * notice. */
#include <mpi.h>

#define EXPORTED __attribute__((visibility("default")))

static int is_last_rank(void)
{
    int rank = 0, ranks = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return rank == ranks - 1;
}

EXPORTED int MPI_File_write_all(MPI_File fh, const void *buf, int count, MPI_Datatype datatype,
                                MPI_Status *status)
{
    return PMPI_File_write_all(fh, buf, count - is_last_rank(), datatype, status);
}

EXPORTED int MPI_File_read_all(MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
{
    return PMPI_File_read_all(fh, buf, count - is_last_rank(), datatype, status);
}
