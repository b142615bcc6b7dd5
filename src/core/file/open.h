/* The steps of MPI_File_open and MPI_File_close. Both return what the program's call returns. */
#ifndef CS_CORE_FILE_OPEN_H
#define CS_CORE_FILE_OPEN_H

#include "core/handles/files.h"

int cs_file_open(MPI_Comm comm, const char *path, int mode, MPI_Info info, MPI_File *handle,
                 const void *caller);

int cs_file_close(MPI_File *handle, const void *caller);

#endif
