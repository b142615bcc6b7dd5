/* The hints of a file that shape collective access. */
#ifndef CS_IO_HINTS_H
#define CS_IO_HINTS_H

#include "call/access.h"

/* Takes those that the program's `info` holds, and leaves the rest as they were. */
void cs_hints_read(cs_hints *hints, MPI_Info info);

/* Takes the striping that the library has found. Its other values are its own defaults, not the program's
 * wishes. */
void cs_hints_ask_library(cs_hints *hints, MPI_File handle);

#endif
