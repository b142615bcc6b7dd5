/* Random types whose displacements ascend, as a filetype's must. */
#ifndef TESTS_FILE_RANDOM_FILETYPE_H
#define TESTS_FILE_RANDOM_FILETYPE_H

#include "model/record.h"

/* MPICH's ROMIO refuses some legal views. That of 4.0 also has wrong offsets in others, and ends the job at a
 * predefined pair with a gap. */
#ifdef MPICH_VERSION
enum { LIBRARY_MISREADS_FILETYPES = true };
#else
enum { LIBRARY_MISREADS_FILETYPES = false };
#endif

/* One record, with its fields in order from byte 0 on. */
typemap roll_unit(dice *source, const record *fields);

/* `copies` of `cell` under `depth` levels of constructors, at least one. Every displacement of a cell, and
 * the extent, is a multiple of the cell's extent; further elements go on ascending. */
typemap roll_ascending(dice *source, const typemap *cell, int copies, int depth);

/* Blocks of `child` at displacements that count its extent, through any constructor that can say so. */
typemap roll_listing(dice *source, const typemap *child, int count, const int *lengths,
                     const int *displacements);

#endif
