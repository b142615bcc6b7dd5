/* Writes variables.nc through PnetCDF's blocking, strided and combined calls, and reads it back by rows. */
#include <pnetcdf.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/support.h"

enum { ROWS = 30, COLUMNS = 41, RECORDS = 3 };
enum { SLABS, STRIDED, FIRST_SERIES, SECOND_SERIES, LABEL, VARIABLES };

#define CHECKED(call) check(call, #call)

static void check(int status, const char *call)
{
    if (status != NC_NOERR)
        fail("%s: %s", call, ncmpi_strerror(status));
}

/* Along the axes record, row and column. The fixed variables have only the last two. */
typedef struct {
    MPI_Offset start[3], count[3], stride[3];
} selection;

static selection slab(int axis, int record, int sharers)
{
    selection mine = {{record, 0, 0}, {1, ROWS, COLUMNS}, {1, 1, 1}};
    const MPI_Offset size = mine.count[axis], rank = rank_in(MPI_COMM_WORLD);
    mine.start[axis] = rank < sharers ? size * rank / sharers : 0;
    mine.count[axis] = rank < sharers ? size * (rank + 1) / sharers - mine.start[axis] : 0;
    return mine;
}

static int *values_of(int variable, const selection *mine)
{
    int *values = allocate((size_t)ROWS * COLUMNS, sizeof(int)), *next = values;
    for (MPI_Offset row = 0; row < mine->count[1]; row++)
        for (MPI_Offset column = 0; column < mine->count[2]; column++)
            *next++ = (int)(100000 * variable + 10000 * mine->start[0] + 100 * (mine->start[1] + row) +
                            mine->start[2] + column * mine->stride[2]);
    return values;
}

static int define(void)
{
    static const char *const names[] = {"slabs", "strided", "first_series", "second_series", "label"};
    static const int axis_counts[] = {2, 2, 3, 3, 0};
    int file, axes[3], variable;
    CHECKED(ncmpi_create(MPI_COMM_WORLD, "variables.nc", NC_CLOBBER | NC_64BIT_DATA, MPI_INFO_NULL, &file));
    CHECKED(ncmpi_set_fill(file, NC_FILL, NULL));
    CHECKED(ncmpi_def_dim(file, "record", NC_UNLIMITED, &axes[0]));
    CHECKED(ncmpi_def_dim(file, "row", ROWS, &axes[1]));
    CHECKED(ncmpi_def_dim(file, "column", COLUMNS, &axes[2]));
    for (int i = 0; i < VARIABLES; i++)
        CHECKED(ncmpi_def_var(file, names[i], i % 2 ? NC_DOUBLE : NC_INT, axis_counts[i],
                              axes + 3 - axis_counts[i], &variable));
    CHECKED(ncmpi_enddef(file));
    return file;
}

/* The last rank has no slab, and only rank 0 has the label. */
static void write_fixed(int file, int ranks)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    const selection block = slab(2, 0, ranks - 1);
    const selection comb = {{0, 0, rank}, {1, ROWS, (COLUMNS - rank + ranks - 1) / ranks}, {1, 1, ranks}};
    int *blocked = values_of(SLABS, &block), *combed = values_of(STRIDED, &comb);
    CHECKED(ncmpi_put_vara_int_all(file, SLABS, block.start + 1, block.count + 1, blocked));
    CHECKED(ncmpi_put_vars_int_all(file, STRIDED, comb.start + 1, comb.count + 1, comb.stride + 1, combed));
    if (rank == 0)
        CHECKED(ncmpi_iput_var_int(file, LABEL, &ranks, NULL));
    CHECKED(ncmpi_wait_all(file, NC_REQ_ALL, NULL, NULL));
    free(blocked);
    free(combed);
}

/* PnetCDF combines the two variables of a record in one view. */
static void write_record(int file, int ranks, int record)
{
    const selection block = slab(2, record, ranks);
    int *first = values_of(FIRST_SERIES, &block), *second = values_of(SECOND_SERIES, &block);
    CHECKED(ncmpi_iput_vara_int(file, SECOND_SERIES, block.start, block.count, second, NULL));
    CHECKED(ncmpi_iput_vara_int(file, FIRST_SERIES, block.start, block.count, first, NULL));
    CHECKED(ncmpi_wait_all(file, NC_REQ_ALL, NULL, NULL));
    free(first);
    free(second);
}

static void read_back(int file, int variable, selection mine)
{
    const int first_axis = variable < FIRST_SERIES;
    int found[ROWS * COLUMNS] = {0}, *expected = values_of(variable, &mine);
    CHECKED(ncmpi_get_vara_int_all(file, variable, mine.start + first_axis, mine.count + first_axis, found));
    for (int i = 0; i < LENGTH(found); i++)
        EXPECT(found[i] == expected[i]);
    free(expected);
}

int main(void)
{
    start_mpi(MPI_THREAD_SINGLE);
    const int ranks = size_of(MPI_COMM_WORLD);
    int file = define();
    write_fixed(file, ranks);
    for (int record = 0; record < RECORDS; record++)
        write_record(file, ranks, record);
    CHECKED(ncmpi_close(file));

    CHECKED(ncmpi_open(MPI_COMM_WORLD, "variables.nc", NC_NOWRITE, MPI_INFO_NULL, &file));
    read_back(file, SLABS, slab(1, 0, ranks));
    read_back(file, STRIDED, slab(2, 0, ranks - 1));
    for (int record = 0; record < RECORDS; record++) {
        read_back(file, FIRST_SERIES, slab(1, record, ranks - 1));
        read_back(file, SECOND_SERIES, slab(2, record, ranks));
    }
    CHECKED(ncmpi_close(file));
    if (rank_in(MPI_COMM_WORLD) == 0)
        puts("read back");
    return MPI_Finalize();
}
