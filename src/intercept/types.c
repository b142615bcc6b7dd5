/* The other calls on types, and the free of an operation: see core/handles/recycled.h and pinned.h. */
#include "core/handles/caller.h"
#include "core/handles/pinned.h"
#include "core/handles/recycled.h"
#include "datatype/contents.h"
#include "datatype/type.h"
#include "intercept/export.h"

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
