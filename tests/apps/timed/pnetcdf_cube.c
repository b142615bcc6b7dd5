/* PnetCDF writes a 256^3 array of doubles that is split along its last axis, to a new file. */
#include <pnetcdf.h>
#include <stdlib.h>

#include "stopwatch.h"

enum { SIDE = 256 };

static void check(int status)
{
    if (status == NC_NOERR)
        return;
    fprintf(stderr, "%s\n", ncmpi_strerror(status));
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank, ranks, file, axis, variable;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const MPI_Offset first = SIDE * rank / ranks, width = SIDE * (rank + 1) / ranks - first;
    const size_t points = (size_t)width * SIDE * SIDE;
    double *values = malloc(points * sizeof *values);
    check(values ? NC_NOERR : NC_ENOMEM);
    for (size_t point = 0; values && point < points; point++)
        values[point] = (double)point;

    const double start = stopwatch_start();
    check(ncmpi_create(MPI_COMM_WORLD, "cube.nc", NC_CLOBBER | NC_64BIT_DATA, MPI_INFO_NULL, &file));
    check(ncmpi_def_dim(file, "side", SIDE, &axis));
    check(ncmpi_def_var(file, "cube", NC_DOUBLE, 3, (int[]){axis, axis, axis}, &variable));
    check(ncmpi_enddef(file));
    check(ncmpi_put_vara_double_all(file, variable, (MPI_Offset[]){0, 0, first},
                                    (MPI_Offset[]){SIDE, SIDE, width}, values));
    check(ncmpi_close(file));
    stopwatch_stop(start);

    free(values);
    return MPI_Finalize();
}
