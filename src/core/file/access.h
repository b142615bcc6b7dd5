/* The steps for collective access to a file. The first two return what the program's call returns. */
#ifndef CS_CORE_FILE_ACCESS_H
#define CS_CORE_FILE_ACCESS_H

#include "core/handles/files.h"

/* A blocking collective access, or the beginning of a split one, which does all its work at once. */
int cs_file_access(cs_arguments *arguments);

/* The end of a split access. `library` is that call's own entry point in the library. */
int cs_file_access_end(MPI_File handle, const void *buffer, MPI_Status *status,
                       int (*library)(MPI_File, const void *, MPI_Status *));

/* Describes and checks an access as far as one rank can. */
void cs_file_describe_access(cs_call *call);

#endif
