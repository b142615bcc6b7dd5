/* Heat spreading over a square plate with insulated edges. A correct program that knows nothing of collshim.
 *
 * Each rank holds a band of rows. An implicit step along a row needs the whole row, so the program steps
 * along its rows, transposes the plate with MPI_Alltoallw, and steps along what were the columns.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 512, STEPS = 150 };

static const double diffusion = 4.0; /* in cells squared per step */

static int rank, ranks;

static int first_row(int owner)
{
    return (int)((long)SIDE * owner / ranks);
}

static int rows_of(int owner)
{
    return first_row(owner + 1) - first_row(owner);
}

static void *allocate(int count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory) {
        perror("heat");
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Rank 0 heats a patch off the centre and deals out the rows. */
static void start(double *band)
{
    double *plate = allocate(rank == 0 ? SIDE * SIDE : 0, sizeof *plate);
    for (int row = SIDE / 4; rank == 0 && row < SIDE / 2; row++)
        for (int column = SIDE / 8; column < SIDE / 2; column++)
            plate[row * SIDE + column] = 100;
    int *counts = allocate(ranks, sizeof *counts);
    int *offsets = allocate(ranks, sizeof *offsets);
    for (int peer = 0; peer < ranks; peer++) {
        counts[peer] = rows_of(peer) * SIDE;
        offsets[peer] = first_row(peer) * SIDE;
    }
    MPI_Scatterv(plate, counts, offsets, MPI_DOUBLE, band, counts[rank], MPI_DOUBLE, 0, MPI_COMM_WORLD);
    free(plate);
    free(counts);
    free(offsets);
}

/* A backward Euler step along every row, by the Thomas algorithm. */
static void diffuse(double *band)
{
    double scale[SIDE];
    scale[0] = 1 / (1 + diffusion);
    for (int i = 1; i < SIDE; i++)
        scale[i] = 1 / (1 + (i < SIDE - 1 ? 2 : 1) * diffusion - diffusion * diffusion * scale[i - 1]);
    for (int row = 0; row < rows_of(rank); row++) {
        double *cell = &band[row * SIDE];
        for (int i = 1; i < SIDE; i++)
            cell[i] += diffusion * scale[i - 1] * cell[i - 1];
        cell[SIDE - 1] *= scale[SIDE - 1];
        for (int i = SIDE - 2; i >= 0; i--)
            cell[i] = scale[i] * cell[i] + diffusion * scale[i] * cell[i + 1];
    }
}

/* Each peer gets a tile of the band row by row, and stores it column by column. */
typedef struct {
    int *ones, *widths, *offsets;
    MPI_Datatype *tiles, *columns;
} transpose_plan;

static transpose_plan plan_transpose(void)
{
    transpose_plan plan = {allocate(ranks, sizeof(int)), allocate(ranks, sizeof(int)),
                           allocate(ranks, sizeof(int)), allocate(ranks, sizeof(MPI_Datatype)),
                           allocate(ranks, sizeof(MPI_Datatype))};
    MPI_Datatype column;
    MPI_Type_vector(rows_of(rank), 1, SIDE, MPI_DOUBLE, &column);
    for (int peer = 0; peer < ranks; peer++) {
        plan.ones[peer] = 1;
        plan.widths[peer] = rows_of(peer);
        plan.offsets[peer] = first_row(peer) * (int)sizeof(double);
        MPI_Type_vector(rows_of(rank), rows_of(peer), SIDE, MPI_DOUBLE, &plan.tiles[peer]);
        MPI_Type_create_resized(column, 0, sizeof(double), &plan.columns[peer]);
        MPI_Type_commit(&plan.tiles[peer]);
        MPI_Type_commit(&plan.columns[peer]);
    }
    MPI_Type_free(&column);
    return plan;
}

static void free_plan(transpose_plan *plan)
{
    for (int peer = 0; peer < ranks; peer++) {
        MPI_Type_free(&plan->tiles[peer]);
        MPI_Type_free(&plan->columns[peer]);
    }
    free(plan->ones);
    free(plan->widths);
    free(plan->offsets);
    free(plan->tiles);
    free(plan->columns);
}

static void transpose(const transpose_plan *plan, const double *from, double *to)
{
    MPI_Alltoallw(from, plan->ones, plan->offsets, plan->tiles, to, plan->widths, plan->offsets,
                  plan->columns, MPI_COMM_WORLD);
}

static void print_result(const double *band)
{
    double heat = 0;
    double peak = 0;
    for (int i = 0; i < rows_of(rank) * SIDE; i++) {
        heat += band[i];
        peak = band[i] > peak ? band[i] : peak;
    }
    MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("after %d steps: mean %.6f, hottest cell %.12f\n", STEPS, heat / (SIDE * SIDE), peak);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double *band = allocate(rows_of(rank) * SIDE, sizeof *band);
    double *turned = allocate(rows_of(rank) * SIDE, sizeof *turned);
    transpose_plan plan = plan_transpose();

    MPI_Barrier(MPI_COMM_WORLD);
    double began = MPI_Wtime();
    start(band);
    for (int step = 0; step < STEPS; step++) {
        diffuse(band);
        transpose(&plan, band, turned);
        diffuse(turned);
        transpose(&plan, turned, band);
    }
    print_result(band);
    if (rank == 0)
        printf("seconds: %.3f\n", MPI_Wtime() - began);

    free_plan(&plan);
    free(band);
    free(turned);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
