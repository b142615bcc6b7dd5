/* MPI_File_open, inside which the library duplicates the program's communicator for its own use. */
#include "core/steps.h"
#include "intercept/export.h"

static void leave_library(const int *unused)
{
    (void)unused;
    cs_inside_library--;
}

CS_ENTRY(File_open)(MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh)
{
    const int refusal = cs_inside_library ? MPI_SUCCESS : cs_join(CS_KIND_File_open, comm, CS_CALLER);
    if (refusal)
        return refusal;
    __attribute__((cleanup(leave_library), unused)) const int depth = cs_inside_library++;
    return cs_real.File_open(comm, filename, amode, info, fh);
}
