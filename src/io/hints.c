#include "io/hints.h"

#include <stdlib.h>
#include <strings.h>

bool cs_hint_get(MPI_Info info, const char *key, cs_hint_text *value)
{
    int found;
    PMPI_Info_get(info, key, sizeof value->text - 1, value->text, &found);
    return found;
}

static void read_number(MPI_Info info, const char *key, int64_t *value)
{
    cs_hint_text hint;
    char *end;
    const long long number = cs_hint_get(info, key, &hint) ? strtoll(hint.text, &end, 10) : 0;
    if (number > 0 && *end == '\0')
        *value = number;
}

static void read_switch(MPI_Info info, const char *key, const char *off, bool *is_off)
{
    cs_hint_text hint;
    if (cs_hint_get(info, key, &hint))
        *is_off = strcasecmp(hint.text, off) == 0;
}

static void read_common(cs_file *file, MPI_Info info)
{
    read_number(info, "striping_unit", &file->hints.stripe_bytes);
    read_number(info, "striping_factor", &file->hints.stripes);
    read_switch(info, "romio_cb_read", "disable", &file->disabled.buffered_reads);
    read_switch(info, "romio_cb_write", "disable", &file->disabled.buffered_writes);
    read_switch(info, "romio_ds_write", "disable", &file->disabled.sieving);
    read_switch(info, "romio_no_indep_rw", "true", &file->disabled.independent_access);
}

void cs_hints_read(cs_file *file, MPI_Info info)
{
    if (info == MPI_INFO_NULL)
        return;
    read_number(info, "cb_nodes", &file->hints.aggregators);
    read_number(info, "cb_buffer_size", &file->hints.buffer_bytes);
    read_switch(info, "collective_buffering", "false", &file->disabled.buffering);
    read_common(file, info);
}

void cs_hints_read_from_library(cs_file *file, MPI_Info info)
{
    file->is_romio = cs_hint_get(info, "romio_ds_write", &(cs_hint_text){0});
    read_common(file, info);
}
