/* How a datatype was made, in one form whichever width of constructor made it. */
#ifndef CS_DATATYPE_CONTENTS_H
#define CS_DATATYPE_CONTENTS_H

#include "datatype/decoded.h"

/* Constructors nested deeper than this are not decoded. */
enum { CS_NESTING_LIMIT = 256 };

typedef struct {
    int combiner;
    int64_t *values; /* every numeric argument, in the order of the constructor's parameters */
    int64_t value_count;
    MPI_Datatype *types;
    int64_t type_count;
} cs_contents;

/* Whether the type is named, or made by MPI_Type_create_f90_*. */
bool cs_handle_is_predefined(MPI_Datatype handle);
bool cs_has_given_name(MPI_Datatype handle);
int64_t cs_contents_count_types(MPI_Datatype handle);

/* False without memory, or where the library fails; there is then nothing to free. */
bool cs_contents_read(MPI_Datatype handle, cs_contents *contents);

/* Also frees the derived types that the library handed out. */
void cs_contents_free(cs_contents *contents);

/* The same without allocating: into the arrays that `contents` has, of `capacity` entries each, which is at
 * most CS_SHORT_CONTENTS. False where values and types together are more. */
enum { CS_SHORT_CONTENTS = 32 };
bool cs_contents_read_short(MPI_Datatype handle, int capacity, cs_contents *contents);
void cs_contents_free_types(cs_contents *contents);

#endif
