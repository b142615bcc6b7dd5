/* FFTW's transform of a 128^3 cube, forth and back; with an argument, it leaves the spectrum transposed. The
 * plans are estimated, so that every run has the same. */
#include <fftw3-mpi.h>

#include "stopwatch.h"

enum { SIDE = 128, ROUNDS = 10 };

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    fftw_mpi_init();
    ptrdiff_t planes, first;
    const size_t capacity = (size_t)fftw_mpi_local_size_3d(SIDE, SIDE, SIDE, MPI_COMM_WORLD, &planes, &first);
    fftw_complex *field = fftw_alloc_complex(capacity), *spectrum = fftw_alloc_complex(capacity);
    const unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
    fftw_plan forth = fftw_mpi_plan_dft_3d(SIDE, SIDE, SIDE, field, spectrum, MPI_COMM_WORLD, FFTW_FORWARD,
                                           flags | (count > 1 ? FFTW_MPI_TRANSPOSED_OUT : 0));
    fftw_plan back = fftw_mpi_plan_dft_3d(SIDE, SIDE, SIDE, spectrum, field, MPI_COMM_WORLD, FFTW_BACKWARD,
                                          flags | (count > 1 ? FFTW_MPI_TRANSPOSED_IN : 0));
    for (size_t point = 0; point < capacity; point++)
        field[point][0] = field[point][1] = (double)(point % 7);

    /* Once untimed, for the first touch of each page. */
    fftw_execute(forth);
    fftw_execute(back);
    const double start = stopwatch_start();
    for (int round = 0; round < ROUNDS; round++) {
        fftw_execute(forth);
        fftw_execute(back);
    }
    stopwatch_stop(start);

    fftw_destroy_plan(forth);
    fftw_destroy_plan(back);
    fftw_free(field);
    fftw_free(spectrum);
    return MPI_Finalize();
}
