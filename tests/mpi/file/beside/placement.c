/* Filetypes whose bytes some libraries misplace. Wherever they land, all kinds of call must agree on it. */
#include <stdio.h>

#include "file/beside/beside.h"

enum { MOST_INTS = 8192, STRETCH_BYTES = 1 << 20 };

static void write_and_read_back(MPI_File file, form writing, form reading, int count)
{
    int written[MOST_INTS], found[MOST_INTS] = {0};
    for (int i = 0; i < count; i++)
        written[i] = 100000 * (int)writing + 1000 * RANK + i;
    SUCCEEDS(access_file(file, WRITE, writing, 0, written, count, MPI_INT, MPI_STATUS_IGNORE));
    MPI_Barrier(MPI_COMM_WORLD);
    SUCCEEDS(access_file(file, READ, reading, 0, found, count, MPI_INT, MPI_STATUS_IGNORE));
    for (int i = 0; i < count; i++)
        if (found[i] != written[i])
            fail("int %d is %d, not %d", i, found[i], written[i]);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Frees the filetype. Says whether the library has its int `nth` at `standard`. A plain view follows. */
static void use_both_ways(const char *name, MPI_Datatype filetype, int count, int nth, MPI_Offset standard)
{
    const MPI_Offset start = (MPI_Offset)RANK * STRETCH_BYTES;
    MPI_Offset offset;
    MPI_File file = create_file(name);
    MPI_Type_commit(&filetype);
    SUCCEEDS(MPI_File_set_view(file, start, MPI_INT, filetype, "native", MPI_INFO_NULL));
    SUCCEEDS(MPI_File_get_byte_offset(file, nth, &offset));
    if (RANK == 0)
        printf("%s\n", offset == standard ? "in place" : "misplaced");
    write_and_read_back(file, AT_ALL, INDEPENDENT_AT, count);
    write_and_read_back(file, INDEPENDENT_AT, AT_ALL, count);
    write_and_read_in_turn(file, 10);
    close_file(&file);
    MPI_Type_free(&filetype);
}

/* Ints 3 and 5 of every 8, with the lower bound at the first. */
static MPI_Datatype shifted(void)
{
    MPI_Datatype pair, resized;
    MPI_Type_create_indexed_block(2, 1, (int[]){3, 5}, MPI_INT, &pair);
    MPI_Type_create_resized(pair, 12, 32, &resized);
    MPI_Type_free(&pair);
    return resized;
}

void shifted_lower_bound(void)
{
    use_both_ways(__func__, shifted(), 8, 0, 12);
}

/* Only one member, somewhere in the middle, is of that kind. */
static void shift_one_of(const char *name, int members)
{
    enum { ODD_ONE = 37 };
    static int lengths[MOST_INTS];
    static MPI_Aint offsets[MOST_INTS];
    static MPI_Datatype types[MOST_INTS];
    MPI_Datatype whole, odd = shifted();
    for (int i = 0; i < members; i++) {
        lengths[i] = 1;
        offsets[i] = 64 * i + 4 * (i % 3);
        types[i] = i == ODD_ONE ? odd : MPI_INT;
    }
    MPI_Type_create_struct(members, lengths, offsets, types, &whole);
    MPI_Type_free(&odd);
    use_both_ways(name, whole, members + 1, ODD_ONE, offsets[ODD_ONE] + 12);
}

void shifted_member(void)
{
    shift_one_of(__func__, 100);
}

/* Too many to try them all. */
void shifted_member_of_many(void)
{
    shift_one_of(__func__, 8000);
}

/* One corner of each of three arrays of 4 x 4. */
void indexed_subarrays(void)
{
    MPI_Datatype corner, corners;
    MPI_Type_create_subarray(2, (int[]){4, 4}, (int[]){2, 2}, (int[]){1, 1}, MPI_ORDER_C, MPI_INT, &corner);
    MPI_Type_indexed(3, (int[]){1, 1, 1}, (int[]){0, 1, 2}, corner, &corners);
    MPI_Type_free(&corner);
    use_both_ways(__func__, corners, 12, 11, 2 * 64 + 10 * 4);
}
