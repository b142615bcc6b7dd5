/* The constructors whose types may be recycled: see core/handles/recycled.h. */
#include "base/number.h"
#include "core/handles/recycled.h"
#include "intercept/form.h"

#define CONSTRUCT(name, count, ...)                                      \
    const cs_constructor_call call = {CS_CALLER, oldtype, count, words}; \
    return cs_recycled_take(&call, newtype)                              \
               ? MPI_SUCCESS                                             \
               : cs_recycled_consider(cs_real.CS_FORM(name)(__VA_ARGS__, oldtype, newtype), &call, newtype)

#ifdef CS_LARGE_ENTRIES
typedef MPI_Count byte_stride;
#else
typedef MPI_Aint byte_stride;
#endif

CS_ENTRY(CS_FORM(Type_contiguous))(cs_amount count, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    const int64_t words[] = {MPI_COMBINER_CONTIGUOUS, count};
    CONSTRUCT(Type_contiguous, CS_LENGTH(words), count);
}

CS_ENTRY(CS_FORM(Type_vector))
(cs_amount count, cs_amount blocklength, cs_amount stride, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    const int64_t words[] = {MPI_COMBINER_VECTOR, count, blocklength, stride};
    CONSTRUCT(Type_vector, CS_LENGTH(words), count, blocklength, stride);
}

CS_ENTRY(CS_FORM(Type_create_hvector))
(cs_amount count, cs_amount blocklength, byte_stride stride, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    const int64_t words[] = {MPI_COMBINER_HVECTOR, count, blocklength, stride};
    CONSTRUCT(Type_create_hvector, CS_LENGTH(words), count, blocklength, stride);
}

CS_ENTRY(CS_FORM(Type_create_subarray))
(int ndims, const cs_amount sizes[], const cs_amount subsizes[], const cs_amount starts[], int order,
 MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    if (ndims < 1 || ndims > (CS_CONSTRUCTOR_WORDS - 2) / 3 || !sizes || !subsizes || !starts)
        return cs_real.CS_FORM(Type_create_subarray)(ndims, sizes, subsizes, starts, order, oldtype, newtype);
    int64_t words[CS_CONSTRUCTOR_WORDS] = {MPI_COMBINER_SUBARRAY, order};
    int length = 2;
    for (int axis = 0; axis < ndims; axis++) {
        words[length++] = sizes[axis];
        words[length++] = subsizes[axis];
        words[length++] = starts[axis];
    }
    CONSTRUCT(Type_create_subarray, length, ndims, sizes, subsizes, starts, order);
}
