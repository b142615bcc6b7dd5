/* The files that the program has open on registered communicators. All ranks register a file, or none does.
 */
#ifndef CS_CORE_FILES_H
#define CS_CORE_FILES_H

#include "call/access.h"
#include "core/registry.h"

typedef struct cs_open_file {
    cs_file file;
    MPI_File handle;
    cs_communicator *communicator;
    struct {
        bool is_ours; /* collshim has moved the data, and the library knows of no split access */
        int64_t moved;
        int error;
    } split;
    atomic_int references; /* the handle, and each open request */
    struct cs_open_file *next;
} cs_open_file;

/* Collective, after the library's MPI_File_open on `comm`. `handle` is MPI_FILE_NULL where that failed. */
void cs_files_add(MPI_File handle, MPI_Comm comm, const char *path, int mode, MPI_Info info);

/* NULL where it is not registered. */
cs_open_file *cs_files_find(MPI_File handle);

/* Before the library closes it, and may give its handle to another. */
void cs_files_remove(cs_open_file *open);

/* For a call in which the library moves a file's individual pointer. Returns cs_files_find. */
cs_open_file *cs_files_forget_position(MPI_File handle);

/* Counts a nonblocking access as open until the program completes its request. */
void cs_files_watch_request(cs_open_file *open, MPI_Request request);

/* Hands an errno to the file's error handler, as an error class. */
int cs_file_raise_errno(MPI_File handle, int error);

#endif
