/* Simple views of a file of ints, in which the int at index i is to hold number_at(i). */
#ifndef TESTS_FILE_LANE_H
#define TESTS_FILE_LANE_H

#include "file/files.h"

/* Runs of `run` ints, `period` apart, from index `first` on. */
typedef struct {
    MPI_Offset first;
    int run, period;
} lane;

/* What a buffer holds before a read. */
enum { UNREAD = -7 };

/* Positive, and not the same at indexes that are 4 GiB apart. */
static inline int number_at(MPI_Offset index)
{
    return (int)(index % 1000000007) + 1;
}

/* This rank's lane where the world's ranks take turns, and leave no hole. */
lane in_turn(int run);

/* The index of the lane's `nth` int. */
MPI_Offset lane_index(lane mine, MPI_Offset nth);

/* Sets the view, with the etype MPI_INT, and frees the filetype at once. */
void view_lane(MPI_File file, lane mine);

/* What `count` ints of the lane, from its `nth` on, are to hold. For free(). */
int *lane_numbers(lane mine, MPI_Offset nth, int count);

/* These access `count` ints from the `nth` on, where the individual pointer must be if `how` uses it. They
 * verify the status and the pointer, and read_lane the numbers. */
void write_lane(MPI_File file, form how, lane mine, MPI_Offset nth, int count);
void read_lane(MPI_File file, form how, lane mine, MPI_Offset nth, int count);

/* Whether the file has the right numbers in those places. */
bool lane_is_written(const char *name, lane mine, MPI_Offset nth, int count);

/* Both are collective over the world, and concern a whole file of `count` numbers. */
void put_numbers(const char *name, int count);
void expect_numbers(const char *name, int count);

#endif
