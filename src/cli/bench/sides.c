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
#define FIND(name)                                                            \
    *(void **)&sides->calls[CS_LIBRARY].name = dlsym(library, "PMPI_" #name); \
    *(void **)&sides->calls[CS_COLLSHIM].name = dlsym(self ? library : RTLD_DEFAULT, "MPI_" #name);
    CS_ENTRY_POINTS(FIND)
    sides->barrier = sides->calls[CS_LIBRARY].Barrier;
    sides->allreduce = sides->calls[CS_LIBRARY].Allreduce;
    sides->timed_ranks = sides->comm = MPI_COMM_WORLD;
    return true;
}

bool cs_sides_have_collshim(const cs_sides *sides)
{
    return dlsym(RTLD_DEFAULT, "PMPI_Alltoall") != *(void *const *)&sides->calls[CS_LIBRARY].Alltoall;
}

void cs_sides_maximum(const cs_sides *sides, double *values, int count)
{
    sides->allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, sides->timed_ranks);
}
