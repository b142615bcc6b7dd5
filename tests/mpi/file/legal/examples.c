/* Small programs with their results written out. */
#include <string.h>
#include <unistd.h>

#include "file/legal/legal.h"

enum { SCRATCH = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE };

void worked_example(void)
{
    static const int digits[10] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    static const int merged[30] = {0, 1, 0, 1, 0, 1, 2, 3, 2, 3, 2, 3, 4, 5, 4,
                                   5, 4, 5, 6, 7, 6, 7, 6, 7, 8, 9, 8, 9, 8, 9};
    int found[30] = {0};
    MPI_Offset displacement = (5 + 2 * RANK) * 4;
    MPI_File file = open_file(__func__, SCRATCH);
    MPI_Datatype filetype = spaced(2, 6, MPI_INT);
    SUCCEEDS(MPI_File_set_view(file, displacement, MPI_INT, filetype, "native", MPI_INFO_NULL));
    if (RANK == 0) {
        SUCCEEDS(MPI_File_write(file, digits, 10, MPI_INT, MPI_STATUS_IGNORE));
        SUCCEEDS(MPI_File_read_at(file, 0, found, 10, MPI_INT, MPI_STATUS_IGNORE));
        EXPECT(memcmp(found, digits, sizeof digits) == 0);
    }
    SUCCEEDS(MPI_File_seek(file, 0, MPI_SEEK_SET));
    SUCCEEDS(MPI_File_write_all(file, digits, 10, MPI_INT, MPI_STATUS_IGNORE));
    SUCCEEDS(MPI_File_set_view(file, displacement, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    MPI_Barrier(MPI_COMM_WORLD);
    if (RANK == 0) {
        SUCCEEDS(MPI_File_read(file, found, 30, MPI_INT, MPI_STATUS_IGNORE));
        EXPECT(memcmp(found, merged, sizeof merged) == 0);
    }
    MPI_Type_free(&filetype);
    close_file(&file);
    EXPECT(access(__func__, F_OK) != 0);
}

/* On 2 ranks. */
void view_is_returned(void)
{
    MPI_Datatype pair, six_pairs, etype, filetype;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_contiguous(6, pair, &six_pairs);
    MPI_Type_commit(&six_pairs);
    MPI_File file = open_file(__func__, SCRATCH);
    SUCCEEDS(MPI_File_set_view(file, 20, MPI_INT, six_pairs, "native", MPI_INFO_NULL));

    char datarep[MPI_MAX_DATAREP_STRING];
    MPI_Offset displacement;
    MPI_Aint lower_bound, extent;
    int size;
    SUCCEEDS(MPI_File_get_view(file, &displacement, &etype, &filetype, datarep));
    MPI_Type_size(filetype, &size);
    MPI_Type_get_extent(filetype, &lower_bound, &extent);
    EXPECT(displacement == 20 && etype == MPI_INT && strcmp(datarep, "native") == 0);
    EXPECT(size == 48 && lower_bound == 0 && extent == 48);
    MPI_Type_free(&filetype);
    MPI_Type_free(&six_pairs);
    MPI_Type_free(&pair);
    close_file(&file);
}

void set_view_resets_pointers(void)
{
    const strided all = {0, 1, 1};
    MPI_Offset shared;
    put_numbers(__func__, 100);
    MPI_File file = open_file(__func__, MPI_MODE_RDWR);
    view_strided(file, all);
    read_strided(file, ALL, all, 0, 7);
    SUCCEEDS(MPI_File_seek_shared(file, 5, MPI_SEEK_SET));
    SUCCEEDS(MPI_File_get_position_shared(file, &shared));
    EXPECT(shared == 5);
    MPI_Barrier(MPI_COMM_WORLD);

    view_strided(file, all);
    expect_position(file, 0);
    SUCCEEDS(MPI_File_get_position_shared(file, &shared));
    EXPECT(shared == 0);
    read_strided(file, ALL, all, 0, 7);
    close_file(&file);
}
