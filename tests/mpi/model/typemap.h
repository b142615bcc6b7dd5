/* A datatype beside its type map, which is worked out here from the standard's definitions.
 *
 * Only the extent is asked of the MPI library: its padding is the library's choice, and programs go by it.
 */
#ifndef TESTS_MODEL_TYPEMAP_H
#define TESTS_MODEL_TYPEMAP_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    MPI_Aint offset, length;
} piece;

typedef struct {
    MPI_Datatype handle;
    bool predefined;
    MPI_Aint extent;
    MPI_Aint size;
    MPI_Aint low, high; /* the data lies in [low, high) */
    piece *pieces;      /* in type map order */
    size_t count, capacity;
    char spelling[160]; /* for failure messages; may be cut short */
} typemap;

/* Start from (typemap){0}, add the data in order, then adopt the MPI type that was built to the same plan. */
void typemap_add_piece(typemap *map, MPI_Aint offset, MPI_Aint length);
void typemap_add_copies(typemap *map, const typemap *child, MPI_Aint offset, int copies);

/* Commits and owns `handle`. The spelling becomes "constructor(child)"; `child` may be NULL. */
void typemap_adopt(typemap *map, MPI_Datatype handle, const char *constructor, const typemap *child);

void typemap_free(typemap *map);

/* Lays `stream` out as `count` elements at `buffer`. */
void typemap_unpack(const typemap *map, int count, const unsigned char *stream, unsigned char *buffer);

#endif
