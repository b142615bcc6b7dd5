#include "io/hints.h"

#include <stdlib.h>

static void read_hint(MPI_Info info, const char *key, int64_t *value)
{
    char text[32], *end;
    int found;
    PMPI_Info_get(info, key, sizeof text - 1, text, &found);
    const long long number = found ? strtoll(text, &end, 10) : 0;
    if (number > 0 && *end == '\0')
        *value = number;
}

static void read_striping(cs_hints *hints, MPI_Info info)
{
    read_hint(info, "striping_unit", &hints->stripe_bytes);
    read_hint(info, "striping_factor", &hints->stripes);
}

void cs_hints_read(cs_hints *hints, MPI_Info info)
{
    if (info == MPI_INFO_NULL)
        return;
    read_hint(info, "cb_nodes", &hints->aggregators);
    read_hint(info, "cb_buffer_size", &hints->buffer_bytes);
    read_striping(hints, info);
}

void cs_hints_ask_library(cs_hints *hints, MPI_File handle)
{
    MPI_Info info;
    if (PMPI_File_get_info(handle, &info) != MPI_SUCCESS)
        return;
    read_striping(hints, info);
    PMPI_Info_free(&info);
}
