/* Unusual but legal types, in the view and in memory. */
#include <stdio.h>
#include <stdlib.h>

#include "file/legal/legal.h"

enum { WINDOWS = 500 };

/* Frees `filetype`, then accesses `count` ints that must be those of `mine`. */
static void use_filetype(MPI_File file, MPI_Offset displacement, MPI_Datatype filetype, strided mine,
                         int count)
{
    MPI_Type_commit(&filetype);
    SUCCEEDS(MPI_File_set_view(file, displacement, MPI_INT, filetype, "native", MPI_INFO_NULL));
    MPI_Type_free(&filetype);
    write_strided(file, ALL, mine, 0, count);
    read_strided(file, AT_ALL, mine, 0, count);
}

/* Frees `type`. */
static MPI_Datatype with_bounds(MPI_Datatype type, int lower_bound, int extent)
{
    MPI_Datatype resized;
    MPI_Type_create_resized(type, lower_bound * (MPI_Aint)sizeof(int), extent * (MPI_Aint)sizeof(int),
                            &resized);
    MPI_Type_free(&type);
    return resized;
}

/* Without set_view, offsets count bytes and any type matches. */
void default_view(void)
{
    int *numbers = strided_numbers(in_turn(5), 0, 5), found = UNREAD;
    MPI_File file = create_file(__func__);
    SUCCEEDS(MPI_File_write_at_all(file, 20 * RANK, numbers, 5, MPI_INT, MPI_STATUS_IGNORE));
    expect_numbers(__func__, 5 * RANKS);
    SUCCEEDS(MPI_File_seek(file, 8, MPI_SEEK_SET));
    SUCCEEDS(MPI_File_read_all(file, &found, 1, MPI_INT, MPI_STATUS_IGNORE));
    EXPECT(found == number_at(2));
    expect_position(file, 12);
    close_file(&file);
    free(numbers);
}

static MPI_Datatype empty_type(int variety)
{
    MPI_Datatype type;
    if (variety == 0)
        MPI_Type_contiguous(0, MPI_INT, &type);
    else if (variety == 1)
        MPI_Type_indexed(2, (int[]){0, 0}, (int[]){3, 1}, MPI_INT, &type);
    else
        type = spaced(0, 6, MPI_INT);
    return committed(type);
}

/* Rank 0 has no data in its view, and at last no rank has. */
void empty_filetypes(void)
{
    const strided mine = {RANK - 1, 1, RANKS - 1};
    MPI_File file = create_file(__func__);
    for (int variety = 0; variety < 4; variety++) {
        if (RANK > 0 && variety < 3) {
            use_filetype(file, mine.first * 4, spaced(1, mine.period, MPI_INT), mine, 10 + variety);
            continue;
        }
        MPI_Datatype filetype = empty_type(variety);
        MPI_Status written = stale_status(), read = stale_status();
        SUCCEEDS(MPI_File_set_view(file, 0, MPI_INT, filetype, "native", MPI_INFO_NULL));
        SUCCEEDS(MPI_File_write_all(file, NULL, 0, MPI_INT, &written));
        SUCCEEDS(MPI_File_read_at_all(file, 0, NULL, 0, MPI_INT, &read));
        expect_moved(&written, 0);
        expect_moved(&read, 0);
        MPI_Type_free(&filetype);
    }
    close_file(&file);
    expect_numbers(__func__, 12 * (RANKS - 1));
}

/* An empty block is no part of the type map, so its displacement may be out of order. */
void empty_blocks(void)
{
    const int lengths[] = {0, 1, 0, 1, 0}, displacements[] = {1, 0, 0, 1, 0};
    MPI_Datatype blocks;
    MPI_Type_indexed(LENGTH(lengths), lengths, displacements, MPI_INT, &blocks);
    MPI_File file = create_file(__func__);
    use_filetype(file, 8 * RANK, with_bounds(blocks, 0, 2 * RANKS), in_turn(2), 20);
    close_file(&file);
    expect_numbers(__func__, 20 * RANKS);
}

/* A lower bound does not shift the data. An old ROMIO does shift that of a resized type. */
void lower_bounds(void)
{
    MPI_Datatype block;
    MPI_File file = create_file(__func__);
    MPI_Type_create_indexed_block(1, 30, (int[]){30 * RANK}, MPI_INT, &block);
    use_filetype(file, 0, block, in_turn(30), 30);
    close_file(&file);
    expect_numbers(__func__, 30 * RANKS);
}

/* The filetype is freed right after set_view, and its handle then stands for another type. */
void reused_type_handles(void)
{
    MPI_File file = create_file(__func__);
    for (int run = 1; run <= 4; run++) {
        view_strided(file, in_turn(run));
        MPI_Datatype usurper = spaced(5, 17, MPI_SHORT);
        write_strided(file, ALL, in_turn(run), 0, 12 * run);
        MPI_Type_free(&usurper);
        expect_numbers(__func__, 12 * run * RANKS);
    }
    close_file(&file);
}

/* They count as committed, and so do their duplicates. */
void types_from_get_view(void)
{
    const strided mine = in_turn(3);
    char datarep[MPI_MAX_DATAREP_STRING];
    MPI_Datatype etype, filetype, duplicate;
    MPI_Offset displacement;
    MPI_File file = create_file(__func__);
    view_strided(file, mine);
    SUCCEEDS(MPI_File_get_view(file, &displacement, &etype, &filetype, datarep));
    SUCCEEDS(MPI_File_set_view(file, displacement, etype, filetype, datarep, MPI_INFO_NULL));
    write_strided(file, ALL, mine, 0, 30);
    MPI_Type_dup(filetype, &duplicate);
    SUCCEEDS(MPI_File_set_view(file, displacement, etype, duplicate, datarep, MPI_INFO_NULL));
    read_strided(file, ALL, mine, 0, 30);
    MPI_Type_free(&duplicate);
    MPI_Type_free(&filetype);
    close_file(&file);
}

/* Frees `windows`, which shows 3 ints at every second index. Prints "refused" where the library does. */
static void read_windows(const char *name, MPI_Datatype windows)
{
    int found[3 * WINDOWS];
    MPI_Status status = stale_status();
    put_numbers(name, 2 * WINDOWS + RANKS);
    MPI_File file = open_file(name, MPI_MODE_RDONLY);
    if (MPI_File_set_view(file, 4 * RANK, MPI_INT, windows, "native", MPI_INFO_NULL) == MPI_SUCCESS) {
        SUCCEEDS(MPI_File_read_all(file, found, LENGTH(found), MPI_INT, &status));
        expect_moved(&status, sizeof found);
        for (int i = 0; i < LENGTH(found); i++)
            EXPECT(found[i] == number_at(RANK + i / 3 * 2 + i % 3));
    } else if (RANK == 0) {
        puts("refused");
    }
    MPI_Type_free(&windows);
    close_file(&file);
}

void overlapping_blocks(void)
{
    MPI_Datatype windows;
    MPI_Type_vector(WINDOWS, 3, 2, MPI_INT, &windows);
    read_windows(__func__, committed(windows));
}

void overlapping_elements(void)
{
    read_windows(__func__, spaced(3, 2, MPI_INT));
}

static MPI_Datatype at_address(const int *numbers, int count)
{
    MPI_Aint address;
    MPI_Datatype type;
    MPI_Get_address(numbers, &address);
    MPI_Type_create_hindexed(1, &count, &address, MPI_INT, &type);
    return committed(type);
}

void bottom(void)
{
    const strided mine = in_turn(1);
    int *numbers = strided_numbers(mine, 0, 8), found[8] = {0};
    MPI_Datatype source = at_address(numbers, 8), target = at_address(found, 8);
    MPI_File file = create_file(__func__);
    view_strided(file, mine);
    SUCCEEDS(MPI_File_write_all(file, MPI_BOTTOM, 1, source, MPI_STATUS_IGNORE));
    SUCCEEDS(MPI_File_read_at_all(file, 0, MPI_BOTTOM, 1, target, MPI_STATUS_IGNORE));
    for (int i = 0; i < 8; i++)
        EXPECT(found[i] == numbers[i]);
    close_file(&file);
    expect_numbers(__func__, 8 * RANKS);
    MPI_Type_free(&source);
    MPI_Type_free(&target);
    free(numbers);
}

/* MPI_PACKED matches any etype, and MPI_2INT is two ints. */
void packed(void)
{
    const strided mine = in_turn(1);
    int *numbers = strided_numbers(mine, 0, 8), length = 0;
    char bytes[64];
    MPI_Pack(numbers, 4, MPI_INT, bytes, sizeof bytes, &length, MPI_COMM_WORLD);
    MPI_File file = create_file(__func__);
    view_strided(file, mine);
    SUCCEEDS(MPI_File_write_all(file, bytes, length, MPI_PACKED, MPI_STATUS_IGNORE));
    SUCCEEDS(MPI_File_write_all(file, numbers + 4, 2, MPI_2INT, MPI_STATUS_IGNORE));
    close_file(&file);
    expect_numbers(__func__, 8 * RANKS);
    free(numbers);
}
