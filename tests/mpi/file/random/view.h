/* Random legal views for all ranks of a communicator, and the file bytes that they select. */
#ifndef TESTS_FILE_RANDOM_VIEW_H
#define TESTS_FILE_RANDOM_VIEW_H

#include "model/record.h"
#include "support/support.h"

typedef struct {
    MPI_Offset displacement;
    typemap filetype; /* may have no data */
} view;

typedef struct {
    const char *kind;
    record fields;
    typemap unit;     /* one record as it lies in the file; the filetypes are made of it */
    bool byte_etype;  /* the etype is MPI_BYTE, not `unit` */
    bool overlapping; /* ranks share bytes, so they must only read */
    int ranks, units; /* a rank's filetype has about `units` of them, or fewer */
    view of[MAX_RANKS];
} view_set;

/* Without communication: the same dice give every rank the same set. */
void roll_views(dice *source, int ranks, view_set *views);
void free_views(view_set *views);

/* The file offset of each of `length` bytes, from byte `start` of the view's data on. For free(). */
MPI_Offset *view_offsets(const view *seen, MPI_Offset start, size_t length);

#endif
