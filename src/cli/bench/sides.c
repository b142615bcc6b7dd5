#include "cli/bench/sides.h"

#include <dlfcn.h>
#include <stddef.h>

/* collshim exports PMPI_X too, so only a look-up that starts at the MPI library itself gets past it. */
static void *open_library(void)
{
    Dl_info place;
    if (!dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_version"), &place))
        return NULL;
    return dlopen(place.dli_fname, RTLD_NOW | RTLD_NOLOAD);
}

bool cs_sides_find(cs_sides *sides, bool self)
{
    void *library = open_library();
    if (!library)
        return false;
#define FIND_IN(table, name)                                                  \
    *(void **)&sides->table[CS_LIBRARY].name = dlsym(library, "PMPI_" #name); \
    *(void **)&sides->table[CS_CHALLENGER].name = dlsym(self ? library : RTLD_DEFAULT, "MPI_" #name);
#define FIND(name) FIND_IN(calls, name)
#define FIND_FOR_FILES(name) FIND_IN(file_calls, name)
    CS_ENTRY_POINTS(FIND)
    CS_FILE_CALLS(FIND_FOR_FILES)
    *(void **)&sides->barrier = dlsym(library, "PMPI_Barrier");
    *(void **)&sides->allreduce = dlsym(library, "PMPI_Allreduce");
    sides->racers = sides->comm = MPI_COMM_WORLD;
    return true;
}

bool cs_sides_have_collshim(const cs_sides *sides)
{
    return dlsym(RTLD_DEFAULT, "PMPI_Alltoall") != *(void *const *)&sides->calls[CS_LIBRARY].Alltoall;
}

void cs_sides_maximum(const cs_sides *sides, double *values, int count)
{
    sides->allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, sides->racers);
}
