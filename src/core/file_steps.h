/* The steps for calls on a file. `arguments->comm` is set here. Each returns what the program's call returns.
 */
#ifndef CS_CORE_FILE_STEPS_H
#define CS_CORE_FILE_STEPS_H

#include "core/files.h"

/* A blocking collective access, or the beginning of a split one, which does all its work at once. */
int cs_file_access(cs_arguments *arguments);

/* The end of a split access. `library` is that call's own entry point in the library. */
int cs_file_access_end(MPI_File handle, const void *buffer, MPI_Status *status,
                       int (*library)(MPI_File, const void *, MPI_Status *));

int cs_file_set_view(cs_arguments *arguments);

/* These two check a call that the caller then makes in the library, and return MPI_SUCCESS, or the error that
 * it is to return instead. They set *open, to NULL for a file that is not registered. The first is for
 * collective calls, the second for independent ones that use the shared pointer. */
int cs_file_join(cs_kind kind, MPI_File handle, const void *caller, cs_open_file **open);
int cs_file_use_shared_pointer(cs_kind kind, MPI_File handle, const void *caller, cs_open_file **open);

/* Describes and checks an access as far as one rank can. */
void cs_file_describe_access(cs_call *call);

/* Hands an errno to the file's error handler, as an error class. */
int cs_file_raise_errno(MPI_File handle, int error);

#endif
