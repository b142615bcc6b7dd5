/* Accesses whose data the MPI library must move. */
#include <stdio.h>
#include <stdlib.h>

#include "file/legal/legal.h"

static void write_and_read(MPI_File file, strided mine)
{
    int *numbers = strided_numbers(mine, 0, 16), found[16] = {0};
    SUCCEEDS(MPI_File_write_all(file, numbers, 8, MPI_INT, MPI_STATUS_IGNORE));
    SUCCEEDS(MPI_File_write_all_begin(file, numbers + 8, 8, MPI_INT));
    SUCCEEDS(MPI_File_write_all_end(file, numbers + 8, MPI_STATUS_IGNORE));
    MPI_Barrier(MPI_COMM_WORLD);
    SUCCEEDS(MPI_File_read_at_all(file, 0, found, 16, MPI_INT, MPI_STATUS_IGNORE));
    for (int i = 0; i < 16; i++)
        EXPECT(found[i] == numbers[i]);
    free(numbers);
}

/* Prints "refused" where the library does. The bytes in the file are its affair too. A native view follows.
 */
static void use_datarep(const char *name, const char *datarep)
{
    const strided mine = in_turn(4);
    MPI_Datatype filetype = spaced(mine.run, mine.period, MPI_INT);
    MPI_File file = create_file(name);
    if (MPI_File_set_view(file, 4 * mine.first, MPI_INT, filetype, datarep, MPI_INFO_NULL) == MPI_SUCCESS)
        write_and_read(file, mine);
    else if (RANK == 0)
        puts("refused");
    view_strided(file, mine);
    write_strided(file, AT_ALL, mine, 16, 8);
    close_file(&file);
    MPI_Type_free(&filetype);
}

void datarep_internal(void)
{
    use_datarep(__func__, "internal");
}

void datarep_external32(void)
{
    use_datarep(__func__, "external32");
}

/* Only the second of three writes is atomic. */
void atomic_mode(void)
{
    const strided mine = in_turn(2);
    MPI_File file = create_file(__func__);
    view_strided(file, mine);
    for (int i = 0; i < 3; i++) {
        SUCCEEDS(MPI_File_set_atomicity(file, i == 1));
        write_strided(file, ALL, mine, 10 * i, 10);
    }
    close_file(&file);
    expect_numbers(__func__, 30 * RANKS);
}

void sequential_mode(void)
{
    MPI_File file = open_file(__func__, MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
    int number = number_at(RANK);
    SUCCEEDS(MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    SUCCEEDS(MPI_File_write_ordered(file, &number, 1, MPI_INT, MPI_STATUS_IGNORE));
    close_file(&file);
    expect_numbers(__func__, RANKS);
}

/* MPI leaves this undefined, and the libraries differ. Prints "refused" where the library does. */
void offset_in_sequential_mode(void)
{
    MPI_File file = open_file(__func__, MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
    int number = number_at(RANK);
    int code = MPI_File_write_at_all(file, 4 * RANK, &number, 1, MPI_INT, MPI_STATUS_IGNORE);
    close_file(&file);
    expect_numbers(__func__, code == MPI_SUCCESS ? RANKS : 0);
    if (code != MPI_SUCCESS && RANK == 0)
        puts("refused");
}

/* ROMIO takes the prefix for a file system's name. A file that is called just so must be left alone. */
void prefixed_name(void)
{
    put_numbers("ufs:prefixed", 1);
    MPI_File file = open_file("ufs:prefixed", MPI_MODE_CREATE | MPI_MODE_RDWR);
    view_strided(file, in_turn(1));
    write_strided(file, ALL, in_turn(1), 0, 10);
    close_file(&file);
    expect_numbers("prefixed", 10 * RANKS);
    expect_numbers("ufs:prefixed", 1);
}

void colon_in_name(void)
{
    MPI_File file;
    /* An older ROMIO refuses the name. */
    if (MPI_File_open(MPI_COMM_WORLD, "at-12:30", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) !=
        MPI_SUCCESS) {
        if (RANK == 0)
            puts("refused");
        return;
    }
    view_strided(file, in_turn(1));
    write_strided(file, ALL, in_turn(1), 0, 10);
    close_file(&file);
    expect_numbers("at-12:30", 10 * RANKS);
}
