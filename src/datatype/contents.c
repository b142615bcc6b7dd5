#include "datatype/contents.h"

#include <stdlib.h>

typedef struct {
    MPI_Count integers, addresses, counts, types;
    int combiner;
} envelope;

typedef struct {
    int *integers;
    MPI_Aint *addresses;
    MPI_Count *counts;
} arguments;

/* The plain calls refuse a type that a large-count constructor made. */
#ifdef HAVE_PMPI_BCAST_C
static bool get_envelope(MPI_Datatype handle, envelope *sizes)
{
    return PMPI_Type_get_envelope_c(handle, &sizes->integers, &sizes->addresses, &sizes->counts,
                                    &sizes->types, &sizes->combiner) == MPI_SUCCESS;
}

static bool get_contents(MPI_Datatype handle, const envelope *sizes, const arguments *raw,
                         MPI_Datatype *types)
{
    return PMPI_Type_get_contents_c(handle, sizes->integers, sizes->addresses, sizes->counts, sizes->types,
                                    raw->integers, raw->addresses, raw->counts, types) == MPI_SUCCESS;
}
#else
static bool get_envelope(MPI_Datatype handle, envelope *sizes)
{
    int integers = 0;
    int addresses = 0;
    int types = 0;
    int combiner = 0;
    int result = PMPI_Type_get_envelope(handle, &integers, &addresses, &types, &combiner);
    *sizes = (envelope){integers, addresses, 0, types, combiner};
    return result == MPI_SUCCESS;
}

static bool get_contents(MPI_Datatype handle, const envelope *sizes, const arguments *raw,
                         MPI_Datatype *types)
{
    return PMPI_Type_get_contents(handle, (int)sizes->integers, (int)sizes->addresses, (int)sizes->types,
                                  raw->integers, raw->addresses, types) == MPI_SUCCESS;
}
#endif

bool cs_handle_is_predefined(MPI_Datatype handle)
{
    envelope sizes;
    return get_envelope(handle, &sizes) &&
           (sizes.combiner == MPI_COMBINER_NAMED || sizes.combiner == MPI_COMBINER_F90_INTEGER ||
            sizes.combiner == MPI_COMBINER_F90_REAL || sizes.combiner == MPI_COMBINER_F90_COMPLEX);
}

int64_t cs_contents_count_types(MPI_Datatype handle)
{
    envelope sizes;
    return get_envelope(handle, &sizes) ? sizes.types : 0;
}

bool cs_has_given_name(MPI_Datatype handle)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length = 0;
    PMPI_Type_get_name(handle, name, &length);
    return length > 0;
}

/* Large counts come in an array of their own. The array constructors have integers on both sides of them. */
static void merge(const envelope *sizes, const arguments *raw, int64_t *values)
{
    MPI_Count leading = sizes->integers;
    if (sizes->counts && sizes->combiner == MPI_COMBINER_SUBARRAY)
        leading = 1;
    if (sizes->counts && sizes->combiner == MPI_COMBINER_DARRAY)
        leading = 3;
    for (MPI_Count i = 0; i < sizes->integers; i++)
        values[i < leading ? i : i + sizes->counts] = raw->integers[i];
    for (MPI_Count i = 0; i < sizes->counts; i++)
        values[leading + i] = raw->counts[i];
    for (MPI_Count i = 0; i < sizes->addresses; i++)
        values[sizes->integers + sizes->counts + i] = raw->addresses[i];
}

bool cs_contents_read(MPI_Datatype handle, cs_contents *contents)
{
    envelope sizes;
    if (!get_envelope(handle, &sizes))
        return false;
    *contents = (cs_contents){.combiner = sizes.combiner};
    if (sizes.combiner == MPI_COMBINER_NAMED)
        return true;

    /* Two allocations, in each of which the wider elements come first. */
    contents->value_count = sizes.integers + sizes.addresses + sizes.counts;
    contents->values = malloc((size_t)contents->value_count * sizeof(int64_t) +
                              (size_t)(sizes.types + 1) * sizeof(MPI_Datatype));
    arguments raw = {.counts = malloc((size_t)(sizes.counts + 1) * sizeof(MPI_Count) +
                                      (size_t)sizes.addresses * sizeof(MPI_Aint) +
                                      (size_t)sizes.integers * sizeof(int))};
    bool read = contents->values && raw.counts;
    if (read) {
        contents->types = (MPI_Datatype *)(contents->values + contents->value_count);
        raw.addresses = (MPI_Aint *)(raw.counts + sizes.counts);
        raw.integers = (int *)(raw.addresses + sizes.addresses);
        read = get_contents(handle, &sizes, &raw, contents->types);
    }
    if (read) {
        merge(&sizes, &raw, contents->values);
        contents->type_count = sizes.types;
    } else {
        free(contents->values);
    }
    free(raw.counts);
    return read;
}

bool cs_contents_read_short(MPI_Datatype handle, int capacity, cs_contents *contents)
{
    envelope sizes;
    int integers[CS_SHORT_CONTENTS];
    MPI_Aint addresses[CS_SHORT_CONTENTS];
    MPI_Count counts[CS_SHORT_CONTENTS];
    const arguments raw = {integers, addresses, counts};
    if (!get_envelope(handle, &sizes) || sizes.combiner == MPI_COMBINER_NAMED ||
        sizes.integers + sizes.addresses + sizes.counts + sizes.types > capacity ||
        !get_contents(handle, &sizes, &raw, contents->types))
        return false;
    merge(&sizes, &raw, contents->values);
    contents->combiner = sizes.combiner;
    contents->value_count = sizes.integers + sizes.addresses + sizes.counts;
    contents->type_count = sizes.types;
    return true;
}

void cs_contents_free_types(cs_contents *contents)
{
    for (int64_t i = 0; i < contents->type_count; i++)
        if (!cs_handle_is_predefined(contents->types[i]))
            PMPI_Type_free(&contents->types[i]);
}

void cs_contents_free(cs_contents *contents)
{
    cs_contents_free_types(contents);
    free(contents->values);
    *contents = (cs_contents){0};
}
