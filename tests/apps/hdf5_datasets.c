/* Writes datasets.h5 through parallel HDF5, one dataset in each layout, and reads each back cut another way.
 */
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/support.h"

enum { AXES = 3 };

static const hsize_t shape[AXES] = {13, 22, 35}, chunk[AXES] = {5, 8, 16};

typedef struct {
    hsize_t start[AXES], stride[AXES], count[AXES];
} selection;

static hid_t checked(hid_t result)
{
    EXPECT(result >= 0);
    return result;
}

/* The first `sharers` ranks share the axis, in slabs or plane by plane. Any others get nothing. */
static selection share(int axis, int sharers, bool cyclic)
{
    const hsize_t rank = (hsize_t)rank_in(MPI_COMM_WORLD), parts = (hsize_t)sharers, size = shape[axis];
    selection mine = {{0}, {1, 1, 1}, {shape[0], shape[1], shape[2]}};
    mine.start[axis] = cyclic ? rank : size * rank / parts;
    mine.stride[axis] = cyclic ? parts : 1;
    mine.count[axis] =
        cyclic ? (size - rank + parts - 1) / parts : size * (rank + 1) / parts - mine.start[axis];
    if (rank >= parts)
        mine.count[axis] = 0;
    return mine;
}

static double value_at(const selection *mine, hsize_t nth)
{
    double value = 0.5, weight = 1;
    for (int axis = AXES - 1; axis >= 0; axis--) {
        value += weight * (double)(mine->start[axis] + nth % mine->count[axis] * mine->stride[axis]);
        nth /= mine->count[axis];
        weight *= 100;
    }
    return value;
}

/* In memory the values are every second double. */
static void transfer(hid_t dataset, selection mine, bool writing)
{
    const hsize_t count = mine.count[0] * mine.count[1] * mine.count[2], capacity = 2 * count + 1;
    double *values = allocate(capacity, sizeof(double));
    hid_t in_file = checked(H5Dget_space(dataset)), in_memory = checked(H5Screate_simple(1, &capacity, NULL));
    hid_t collectively = checked(H5Pcreate(H5P_DATASET_XFER));
    checked(H5Pset_dxpl_mpio(collectively, H5FD_MPIO_COLLECTIVE));
    checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, mine.start, mine.stride, mine.count, NULL));
    checked(H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, &(hsize_t){0}, &(hsize_t){2}, &count, NULL));
    if (writing) {
        for (hsize_t i = 0; i < count; i++)
            values[2 * i] = value_at(&mine, i);
        checked(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, collectively, values));
    } else {
        checked(H5Dread(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, collectively, values));
        for (hsize_t i = 0; i < count; i++)
            EXPECT(values[2 * i] == value_at(&mine, i) && values[2 * i + 1] == 0);
    }
    H5Pclose(collectively);
    H5Sclose(in_memory);
    H5Sclose(in_file);
    free(values);
}

static const struct {
    const char *name;
    bool chunked, compressed, cyclic;
    int idle_ranks;
} datasets[] = {
    {"contiguous", false, false, false, 0}, {"contiguous_cyclic", false, false, true, 1},
    {"chunked", true, false, false, 0},     {"chunked_cyclic", true, false, true, 1},
    {"compressed", true, true, false, 0},   {"compressed_cyclic", true, true, true, 0},
};

static void write_datasets(hid_t access)
{
    hid_t file = checked(H5Fcreate("datasets.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access));
    hid_t space = checked(H5Screate_simple(AXES, shape, NULL));
    for (int i = 0; i < LENGTH(datasets); i++) {
        set_context("writing %s", datasets[i].name);
        hid_t layout = checked(H5Pcreate(H5P_DATASET_CREATE));
        if (datasets[i].chunked)
            checked(H5Pset_chunk(layout, AXES, chunk));
        if (datasets[i].compressed)
            checked(H5Pset_deflate(layout, 1));
        hid_t dataset = checked(
            H5Dcreate2(file, datasets[i].name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, layout, H5P_DEFAULT));
        transfer(dataset, share(2, size_of(MPI_COMM_WORLD) - datasets[i].idle_ranks, datasets[i].cyclic),
                 true);
        checked(H5Dclose(dataset));
        H5Pclose(layout);
    }
    H5Sclose(space);
    checked(H5Fclose(file));
}

static void read_datasets(hid_t access)
{
    hid_t file = checked(H5Fopen("datasets.h5", H5F_ACC_RDONLY, access));
    for (int i = 0; i < LENGTH(datasets); i++) {
        set_context("reading %s", datasets[i].name);
        hid_t dataset = checked(H5Dopen2(file, datasets[i].name, H5P_DEFAULT));
        transfer(dataset, share(1, size_of(MPI_COMM_WORLD) - datasets[i].idle_ranks, !datasets[i].cyclic),
                 false);
        checked(H5Dclose(dataset));
    }
    checked(H5Fclose(file));
}

int main(void)
{
    start_mpi(MPI_THREAD_SINGLE);
    hid_t access = checked(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL));
    checked(H5Pset_coll_metadata_write(access, true));
    write_datasets(access);
    read_datasets(access);
    H5Pclose(access);
    if (rank_in(MPI_COMM_WORLD) == 0)
        puts("read back");
    return MPI_Finalize();
}
