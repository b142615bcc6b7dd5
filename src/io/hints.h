/* The hints of a file that shape collective access. */
#ifndef CS_IO_HINTS_H
#define CS_IO_HINTS_H

#include "call/access.h"

/* MPICH 4.0 ends the job where a value does not fit. */
typedef struct {
    char text[MPI_MAX_INFO_VAL + 1];
} cs_hint_text;

/* False where `info` lacks the key. */
bool cs_hint_get(MPI_Info info, const char *key, cs_hint_text *value);

/* Takes those that the program's `info` holds, and leaves the rest as they were. */
void cs_hints_read(cs_file *file, MPI_Info info);

/* From what MPI_File_get_info gives, takes the striping, and what a site's hints file has turned off. Its
 * other values are the library's own defaults, not the program's wishes. */
void cs_hints_read_from_library(cs_file *file, MPI_Info info);

#endif
