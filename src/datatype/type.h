/* MPI datatypes, decoded once and cached as an attribute of the handle. */
#ifndef CS_DATATYPE_TYPE_H
#define CS_DATATYPE_TYPE_H

#include <stdatomic.h>

#include "datatype/decoded.h"

typedef enum {
    CS_TYPE_OK,
    CS_TYPE_NULL,
    CS_TYPE_UNCOMMITTED,
    CS_TYPE_FREED,     /* known only of a recycled type */
    CS_TYPE_UNDECODED, /* legal, but out of memory, nested over 256 deep or of an unknown constructor */
} cs_type_status;

/* After MPI_Init, and before MPI_Finalize ends. `self` is a private duplicate of MPI_COMM_SELF that returns
 * errors, on which the library is asked what it accepts. Start returns false without memory. */
bool cs_types_start(MPI_Comm self);
void cs_types_stop(void);

/* Sets *type on CS_TYPE_OK. It lives until the handle is freed. Thread-safe, and a few nanoseconds for a
 * handle that was looked up before. Never reaches an error handler of the program. */
cs_type_status cs_type_find(MPI_Datatype handle, const cs_type **type);

/* For one who recycles a derived type, which need not be committed: retains it, and until cs_type_unwatch
 * tells of any free. NULL where it cannot be decoded. */
const cs_type *cs_type_watch(MPI_Datatype handle);
void cs_type_unwatch(const cs_type *type);

bool cs_type_is_freed(const cs_type *type);
static inline bool cs_watched_type_is_freed(const cs_type *type)
{
    extern atomic_bool cs_watched_types_were_freed; /* seldom true, and spares a cache miss */
    return cs_watched_types_were_freed && cs_type_is_freed(type);
}

/* What cs_type_find is to say of a watched type that the library holds committed. It must be CS_TYPE_OK by
 * cs_type_unwatch. */
void cs_type_set_status(const cs_type *type, cs_type_status status);

/* That of the attribute. */
extern int cs_types_keyval;

/* Grows whenever a decoded type is freed. While it stands still, each handle means the type that it meant. */
extern _Atomic uint64_t cs_types_freed;

/* Keep a type alive past MPI_Type_free. Its `handle` is then stale, and all else stays usable. */
void cs_type_retain(const cs_type *type);
void cs_type_release(const cs_type *type);

/* Whether the MPI library accepts a predefined operation on the type. Cached. */
bool cs_type_takes_op(const cs_type *type, MPI_Op op);

/* The type as it was built, such as "MPI_INT" or "resized(vector(4, 1, 8, MPI_DOUBLE), 0, 8)", with the name
 * that the program gave it, cut to fit `capacity`. For findings: slow, and it needs a live handle. */
void cs_type_spell(MPI_Datatype handle, char *text, size_t capacity);

/* cs_type_spell of a type whose handle is live, or was at cs_type_keep. */
void cs_type_name(const cs_type *type, char *text, size_t capacity);

/* cs_type_retain, which also keeps the spelling. The second renews that, once the program has named the type.
 */
void cs_type_keep(const cs_type *type);
void cs_type_spell_again(MPI_Datatype handle);

#endif
