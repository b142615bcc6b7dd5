/* MPI datatypes, decoded once and cached as an attribute of the handle. */
#ifndef CS_DATATYPE_TYPE_H
#define CS_DATATYPE_TYPE_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cs_layout cs_layout;

enum {
    CS_TYPE_PREDEFINED = 1,
    CS_TYPE_DENSE = 2,      /* any number of elements is one ascending run of bytes, from true_lower on */
    CS_TYPE_HAS_BYTE = 4,   /* its signature holds MPI_BYTE */
    CS_TYPE_HAS_PACKED = 8, /* its signature holds MPI_PACKED */
};

typedef struct cs_type {
    int64_t size;
    int64_t extent;
    int64_t true_lower; /* the true bounds are tight, and 0 for a type without data */
    int64_t true_extent;
    /* Fingerprints of the signature repeated without end, so that they do not depend on a count: two blocks
     * of equally many bytes, above zero, have the same signature just where these are equal. `exact` tells
     * all basic types apart; `representation` takes long for int64_t, and int for unsigned. */
    uint64_t exact;
    uint64_t representation;
    uint64_t serial; /* never the same for two types of one process, although handles are reused */
    unsigned flags;
    int number; /* a cs_number: which reduction kernels serve it */
    MPI_Datatype handle;
    const cs_layout *layout;
    const struct cs_signature *signature;
} cs_type;

typedef enum {
    CS_TYPE_OK,
    CS_TYPE_NULL,
    CS_TYPE_UNCOMMITTED,
    CS_TYPE_UNDECODED, /* legal, but out of memory, nested over 256 deep or of an unknown constructor */
} cs_type_status;

/* After MPI_Init, and before MPI_Finalize ends. `self` is a private duplicate of MPI_COMM_SELF that returns
 * errors, on which the library is asked what it accepts. Start returns false without memory. */
bool cs_types_start(MPI_Comm self);
void cs_types_stop(void);

/* Sets *type on CS_TYPE_OK. It lives until the handle is freed. Thread-safe, and a few nanoseconds for a
 * handle that was looked up before. Never reaches an error handler of the program. */
cs_type_status cs_type_find(MPI_Datatype handle, const cs_type **type);

/* Grows whenever a decoded type is freed. While it stands still, each handle means the type that it meant. */
extern _Atomic uint64_t cs_types_freed;

/* Keep a type alive past MPI_Type_free. Its `handle` is then stale, and all else stays usable. */
void cs_type_retain(const cs_type *type);
void cs_type_release(const cs_type *type);

/* Whether the MPI library accepts a predefined operation on the type. Cached. */
bool cs_type_takes_op(const cs_type *type, MPI_Op op);

/* The type as it was built, such as "MPI_INT" or "resized(vector(4, 1, 8, MPI_DOUBLE), 0, 8)", with the name
 * that the program gave it, cut to fit `room`. For findings: slow, and it needs a live handle. */
void cs_type_spell(MPI_Datatype handle, char *text, size_t room);

/* cs_type_spell of a type whose handle is live, or was when cs_type_keep_name was called. */
void cs_type_name(const cs_type *type, char *text, size_t room);
void cs_type_keep_name(const cs_type *type);

#endif
