/* The calls that make and free types, and free operations: see core/handles/recycled.h and pinned.h. */
#include "core/handles/caller.h"
#include "core/handles/pinned.h"
#include "core/handles/recycled.h"
#include "datatype/contents.h"
#include "datatype/type.h"
#include "intercept/export.h"

#define CONSTRUCT(name, count, ...)                                      \
    const cs_constructor_call call = {CS_CALLER, oldtype, count, words}; \
    return cs_recycled_take(&call, newtype)                              \
               ? MPI_SUCCESS                                             \
               : cs_recycled_consider(cs_real.name(__VA_ARGS__, oldtype, newtype), &call, newtype)

CS_ENTRY(Type_contiguous)(int count, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    const int words[] = {MPI_COMBINER_CONTIGUOUS, count};
    CONSTRUCT(Type_contiguous, CS_LENGTH(words), count);
}

CS_ENTRY(Type_vector)(int count, int blocklength, int stride, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    const int words[] = {MPI_COMBINER_VECTOR, count, blocklength, stride};
    CONSTRUCT(Type_vector, CS_LENGTH(words), count, blocklength, stride);
}

CS_ENTRY(Type_create_hvector)
(int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    const int words[] = {MPI_COMBINER_HVECTOR, count, blocklength, (int)stride, (int)((int64_t)stride >> 32)};
    CONSTRUCT(Type_create_hvector, CS_LENGTH(words), count, blocklength, stride);
}

CS_ENTRY(Type_create_subarray)
(int ndims, const int sizes[], const int subsizes[], const int starts[], int order, MPI_Datatype oldtype,
 MPI_Datatype *newtype)
{
    if (ndims < 1 || ndims > (CS_CONSTRUCTOR_WORDS - 2) / 3 || !sizes || !subsizes || !starts)
        return cs_real.Type_create_subarray(ndims, sizes, subsizes, starts, order, oldtype, newtype);
    int words[CS_CONSTRUCTOR_WORDS] = {MPI_COMBINER_SUBARRAY, order};
    int length = 2;
    for (int axis = 0; axis < ndims; axis++) {
        words[length++] = sizes[axis];
        words[length++] = subsizes[axis];
        words[length++] = starts[axis];
    }
    CONSTRUCT(Type_create_subarray, length, ndims, sizes, subsizes, starts, order);
}

CS_ENTRY(Type_commit)(MPI_Datatype *type)
{
    return cs_recycled_commit(type);
}

CS_ENTRY(Type_free)(MPI_Datatype *type)
{
    return cs_recycled_free(type, CS_CALLER);
}

CS_ENTRY(Op_free)(MPI_Op *op)
{
    return cs_pinned_op_free(op);
}

CS_ENTRY(Type_set_name)(MPI_Datatype type, const char *name)
{
    cs_recycling_stop();
    const int result = cs_real.Type_set_name(type, name);
    if (result == MPI_SUCCESS)
        cs_type_spell_again(type);
    return result;
}

/* ROMIO's attributes hold only what follows from the layout. */
static void stop_for_attributes(bool are_own, const void *caller)
{
    if (!are_own && !cs_caller_is_library(caller))
        cs_recycling_stop();
}

/* MPICH's Fortran sets attributes unseen, and Open MPI's C++ and Fortran make keys unseen. */
CS_ENTRY(Type_create_keyval)
(MPI_Type_copy_attr_function *copy, MPI_Type_delete_attr_function *delete, int *keyval, void *extra)
{
    stop_for_attributes(keyval == &cs_types_keyval, CS_CALLER);
    return cs_real.Type_create_keyval(copy, delete, keyval, extra);
}

CS_ENTRY(Type_set_attr)(MPI_Datatype type, int keyval, void *value)
{
    stop_for_attributes(keyval == cs_types_keyval, CS_CALLER);
    return cs_real.Type_set_attr(type, keyval, value);
}

#ifdef OPEN_MPI
/* Open MPI's Fortran sets them unseen too, but only on types that have come through this call. */
__attribute__((visibility("default"), alias("MPI_Type_c2f"))) __typeof__(PMPI_Type_c2f) PMPI_Type_c2f;
__attribute__((visibility("default"))) MPI_Fint MPI_Type_c2f(MPI_Datatype type)
{
    cs_recycled_withdraw(type);
    return cs_real.Type_c2f(type);
}
#endif

/* It may give the program a second reference under the same handle. The array may be longer than its
 * contents. */
static int withdraw_contents(int result, MPI_Datatype type, const MPI_Datatype *contents)
{
    const int64_t count = result == MPI_SUCCESS ? cs_contents_count_types(type) : 0;
    for (int64_t index = 0; index < count; index++)
        cs_recycled_withdraw(contents[index]);
    return result;
}

CS_ENTRY(Type_get_contents)
(MPI_Datatype type, int max_integers, int max_addresses, int max_types, int integers[], MPI_Aint addresses[],
 MPI_Datatype types[])
{
    return withdraw_contents(
        cs_real.Type_get_contents(type, max_integers, max_addresses, max_types, integers, addresses, types),
        type, types);
}

#ifdef HAVE_PMPI_BCAST_C
CS_ENTRY(Type_get_contents_c)
(MPI_Datatype type, MPI_Count max_integers, MPI_Count max_addresses, MPI_Count max_counts,
 MPI_Count max_types, int integers[], MPI_Aint addresses[], MPI_Count counts[], MPI_Datatype types[])
{
    return withdraw_contents(cs_real.Type_get_contents_c(type, max_integers, max_addresses, max_counts,
                                                         max_types, integers, addresses, counts, types),
                             type, types);
}
#endif
