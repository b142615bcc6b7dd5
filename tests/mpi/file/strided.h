/* Simple views of a file of ints, in which the int at index i is to hold number_at(i). */
#ifndef TESTS_FILE_STRIDED_H
#define TESTS_FILE_STRIDED_H

#include "file/files.h"

/* Runs of `run` ints, `period` apart, from index `first` on. */
typedef struct {
    MPI_Offset first;
    int run, period;
} strided;

/* What a buffer holds before a read. */
enum { UNREAD = -7 };

/* Positive, and not the same at indexes that are 4 GiB apart. */
static inline int number_at(MPI_Offset index)
{
    return (int)(index % 1000000007) + 1;
}

/* This rank's pattern where the world's ranks take turns, and leave no hole. */
strided in_turn(int run);

/* The index of the pattern's `nth` int. */
MPI_Offset strided_index(strided mine, MPI_Offset nth);

/* Sets the view, with the etype MPI_INT, and frees the filetype at once. */
void view_strided(MPI_File file, strided mine);

/* What `count` ints of the pattern, from its `nth` on, are to hold. For free(). */
int *strided_numbers(strided mine, MPI_Offset nth, int count);

/* These access `count` ints from the `nth` on, where the individual pointer must be if `how` uses it. They
 * verify the status and the pointer, and read_strided the numbers. */
void write_strided(MPI_File file, form how, strided mine, MPI_Offset nth, int count);
void read_strided(MPI_File file, form how, strided mine, MPI_Offset nth, int count);

/* Whether the file has the right numbers in those places. */
bool strided_is_written(const char *name, strided mine, MPI_Offset nth, int count);

/* Both are collective over the world, and concern a whole file of `count` numbers. */
void put_numbers(const char *name, int count);
void expect_numbers(const char *name, int count);

#endif
