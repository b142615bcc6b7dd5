/* ScaLAPACK's QR factorisation of a small matrix whose rows are dealt to the ranks; with an argument, its LU
 * factorisation. */
#include <stdlib.h>

#include "stopwatch.h"

/* ScaLAPACK has no header for C. */
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);
void Cblacs_gridexit(int context);
int numroc_(const int *size, const int *block, const int *rank, const int *first_rank, const int *ranks);
void descinit_(int *descriptor, const int *rows, const int *columns, const int *row_block,
               const int *column_block, const int *first_row, const int *first_column, const int *context,
               const int *leading, int *status);
void pdgetrf_(const int *rows, const int *columns, double *matrix, const int *row, const int *column,
              const int *descriptor, int *pivots, int *status);
void pdgeqrf_(const int *rows, const int *columns, double *matrix, const int *row, const int *column,
              const int *descriptor, double *scales, double *work, const int *work_length, int *status);

static const int side = 256, block = 32, rounds = 100, zero = 0, one = 1;

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    int rank, ranks, context, descriptor[9], status;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    Cblacs_get(0, 0, &context);
    Cblacs_gridinit(&context, "R", ranks, 1);
    const int rows = numroc_(&side, &block, &rank, &zero, &ranks);
    descinit_(descriptor, &side, &side, &block, &block, &zero, &zero, &context, &rows, &status);
    double *matrix = malloc((size_t)rows * (size_t)side * sizeof *matrix);
    int *pivots = malloc((size_t)(rows + block) * sizeof *pivots);
    const int work_length = block * (rows + side + block);
    double *work = malloc((size_t)(work_length + side) * sizeof *work), *scales = work + work_length;
    unsigned short seed[3] = {1, 2, (unsigned short)rank};

    const double start = stopwatch_start();
    for (int round = 0; round < rounds && status == 0; round++) {
        for (int entry = 0; entry < rows * side; entry++)
            matrix[entry] = erand48(seed);
        if (count > 1)
            pdgetrf_(&side, &side, matrix, &one, &one, descriptor, pivots, &status);
        else
            pdgeqrf_(&side, &side, matrix, &one, &one, descriptor, scales, work, &work_length, &status);
    }
    stopwatch_stop(start);

    free(matrix);
    free(pivots);
    free(work);
    Cblacs_gridexit(context);
    MPI_Finalize();
    return status != 0;
}
