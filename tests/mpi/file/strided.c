#include "file/strided.h"

#include <stdio.h>
#include <stdlib.h>

static const strided whole_file = {0, 1, 1};

strided in_turn(int run)
{
    return (strided){RANK * run, run, RANKS * run};
}

MPI_Offset strided_index(strided mine, MPI_Offset nth)
{
    return mine.first + nth / mine.run * mine.period + nth % mine.run;
}

void view_strided(MPI_File file, strided mine)
{
    MPI_Datatype filetype = spaced(mine.run, mine.period, MPI_INT);
    MPI_Offset displacement = mine.first * (MPI_Offset)sizeof(int);
    SUCCEEDS(MPI_File_set_view(file, displacement, MPI_INT, filetype, "native", MPI_INFO_NULL));
    MPI_Type_free(&filetype);
}

int *strided_numbers(strided mine, MPI_Offset nth, int count)
{
    int *numbers = allocate((size_t)count, sizeof(int));
    for (int i = 0; i < count; i++)
        numbers[i] = number_at(strided_index(mine, nth + i));
    return numbers;
}

static void access_strided(MPI_File file, direction way, form how, MPI_Offset nth, int *numbers, int count)
{
    MPI_Status status = stale_status();
    MPI_Offset before;
    SUCCEEDS(MPI_File_get_position(file, &before));
    EXPECT(takes_offset(how) || before == nth);
    SUCCEEDS(access_file(file, way, how, nth, numbers, count, MPI_INT, &status));
    /* The library fills in a nonblocking call's status, and the libraries do not all get it right. */
    if (how != NONBLOCKING && how != NONBLOCKING_AT)
        expect_moved(&status, count * (MPI_Count)sizeof(int));
    expect_position(file, takes_offset(how) ? before : before + count);
}

void write_strided(MPI_File file, form how, strided mine, MPI_Offset nth, int count)
{
    int *numbers = strided_numbers(mine, nth, count);
    access_strided(file, WRITE, how, nth, numbers, count);
    free(numbers);
}

void read_strided(MPI_File file, form how, strided mine, MPI_Offset nth, int count)
{
    int *numbers = allocate((size_t)count + 1, sizeof(int));
    for (int i = 0; i <= count; i++)
        numbers[i] = UNREAD;
    access_strided(file, READ, how, nth, numbers, count);
    for (int i = 0; i <= count; i++) {
        int expected = i < count ? number_at(strided_index(mine, nth + i)) : UNREAD;
        if (numbers[i] != expected)
            fail("int %d of %d was read as %d, not %d", i, count, numbers[i], expected);
    }
    free(numbers);
}

bool strided_is_written(const char *name, strided mine, MPI_Offset nth, int count)
{
    FILE *stream = fopen(name, "r");
    EXPECT(stream);
    bool right = true;
    for (int i = 0; i < count && right; i++) {
        MPI_Offset index = strided_index(mine, nth + i);
        int number;
        if (i == 0 || (nth + i) % mine.run == 0)
            EXPECT(fseeko(stream, index * (off_t)sizeof(int), SEEK_SET) == 0);
        right = fread(&number, sizeof number, 1, stream) == 1 && number == number_at(index);
    }
    fclose(stream);
    return right;
}

static void on_rank_0(void (*act)(const char *, const void *, size_t), const char *name, int count)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (RANK == 0) {
        int *numbers = strided_numbers(whole_file, 0, count);
        act(name, numbers, (size_t)count * sizeof(int));
        free(numbers);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

void put_numbers(const char *name, int count)
{
    on_rank_0(put_file, name, count);
}

void expect_numbers(const char *name, int count)
{
    on_rank_0(expect_file, name, count);
}
