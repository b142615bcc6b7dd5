/* The steps for the calls on a file whose data collshim never moves. Each returns what the program's call
 * returns. */
#ifndef CS_CORE_FILE_CHECKED_H
#define CS_CORE_FILE_CHECKED_H

#include "core/handles/files.h"

int cs_file_set_view(cs_arguments *arguments);

/* These two check a call that the caller then makes in the library, and return MPI_SUCCESS, or the error that
 * it is to return instead. They set *open, to NULL for a file that is not registered. The first is for
 * collective calls, the second for independent ones that use the shared pointer. */
int cs_file_join(cs_kind kind, MPI_File handle, const void *caller, cs_open_file **open);
int cs_file_use_shared_pointer(cs_kind kind, MPI_File handle, const void *caller, cs_open_file **open);

#endif
