/* FFTW's distributed transforms. A plane wave must give one peak, and the inverse must give the wave back.
 * Prints a hash of the bits of each spectrum, to compare between runs. */
#include <complex.h>
#include <fftw3-mpi.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#include "support/support.h"

enum { AXES = 3 };

static const ptrdiff_t wave_numbers[AXES] = {3, 1, 2};

static fftw_complex wave_at(const ptrdiff_t *sizes, ptrdiff_t index)
{
    double turns = 0;
    for (int axis = AXES - 1; axis >= 0; index /= sizes[axis--])
        turns += (double)(index % sizes[axis] * wave_numbers[axis]) / (double)sizes[axis];
    return cexp(CMPLX(0, 2 * M_PI * turns));
}

static void print_hash(const void *data, size_t bytes)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < bytes; i++)
        hash = hash * 1000003 + ((const unsigned char *)data)[i];
    MPI_Allreduce(MPI_IN_PLACE, &hash, 1, MPI_UINT64_T, MPI_BXOR, MPI_COMM_WORLD);
    if (rank_in(MPI_COMM_WORLD) == 0)
        printf("spectrum %016llx\n", (unsigned long long)hash);
}

static void transform(const ptrdiff_t *sizes, unsigned flags)
{
    ptrdiff_t planes, first_plane, plane = sizes[1] * sizes[2];
    size_t capacity = (size_t)fftw_mpi_local_size(AXES, sizes, MPI_COMM_WORLD, &planes, &first_plane);
    fftw_complex *wave = fftw_alloc_complex(capacity), *spectrum = fftw_alloc_complex(capacity);
    fftw_plan forward = fftw_mpi_plan_dft(AXES, sizes, wave, spectrum, MPI_COMM_WORLD, FFTW_FORWARD, flags);
    fftw_plan backward = fftw_mpi_plan_dft(AXES, sizes, spectrum, wave, MPI_COMM_WORLD, FFTW_BACKWARD, flags);
    EXPECT(forward && backward);

    const ptrdiff_t first = first_plane * plane, count = planes * plane;
    const ptrdiff_t peak = wave_numbers[0] * plane + wave_numbers[1] * sizes[2] + wave_numbers[2];
    const double points = (double)(sizes[0] * plane);
    for (ptrdiff_t i = 0; i < count; i++)
        wave[i] = wave_at(sizes, first + i);
    fftw_execute(forward);
    for (ptrdiff_t i = 0; i < count; i++) {
        EXPECT(cabs(spectrum[i] / points - (first + i == peak)) < 1e-12);
        wave[i] = 0;
    }
    /* Measured plans differ from run to run, and their rounding with them. */
    if (flags & FFTW_ESTIMATE)
        print_hash(spectrum, (size_t)count * sizeof *spectrum);
    fftw_execute(backward);
    for (ptrdiff_t i = 0; i < count; i++)
        EXPECT(cabs(wave[i] / points - wave_at(sizes, first + i)) < 1e-12);

    fftw_destroy_plan(forward);
    fftw_destroy_plan(backward);
    fftw_free(wave);
    fftw_free(spectrum);
}

/* FFTW takes MPI_Alltoall for equal blocks and MPI_Alltoallv for others. Its planner, when it measures,
 * makes and frees a communicator for each candidate. */
int main(void)
{
    start_mpi(MPI_THREAD_SINGLE);
    fftw_mpi_init();
    transform((ptrdiff_t[]){64, 64, 48}, FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
    transform((ptrdiff_t[]){37, 50, 21}, FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
    transform((ptrdiff_t[]){5, 3, 7}, FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
    transform((ptrdiff_t[]){12, 8, 4}, FFTW_MEASURE | FFTW_DESTROY_INPUT);
    fftw_mpi_cleanup();
    return MPI_Finalize();
}
