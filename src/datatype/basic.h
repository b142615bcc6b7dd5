/* The predefined datatypes, numbered alike on all ranks. */
#ifndef CS_DATATYPE_BASIC_H
#define CS_DATATYPE_BASIC_H

#include "datatype/kernel.h"

typedef enum {
    CS_FAMILY_SIGNED,
    CS_FAMILY_UNSIGNED,
    CS_FAMILY_CHARACTER,
    CS_FAMILY_REAL,
    CS_FAMILY_COMPLEX,
    CS_FAMILY_LONG_DOUBLE,
    CS_FAMILY_LONG_DOUBLE_COMPLEX,
    CS_FAMILY_BOOL,
    CS_FAMILY_LOGICAL,
    CS_FAMILY_BYTE,
    CS_FAMILY_PACKED,
    CS_FAMILY_PAIR,
} cs_basic_family;

typedef struct {
    const char *name;
    MPI_Datatype handle;
    cs_basic_family family;
    MPI_Datatype first, second; /* of a pair */
    int64_t second_offset;      /* 0 where the second follows at once */
} cs_basic;

/* The kinds that MPI_Type_create_f90_* makes have no fixed handle, and come first. */
enum { CS_BASIC_F90_INTEGER, CS_BASIC_F90_REAL, CS_BASIC_F90_COMPLEX, CS_BASIC_LIMIT = 96 };

extern const cs_basic cs_basics[];
extern const int cs_basic_count;

/* The index in cs_basics of a named type, or -1. Synonyms share one. */
int cs_basic_find(MPI_Datatype handle);

/* How a basic type is stored: as one value, or as two for a complex number. */
typedef struct {
    cs_basic_family family; /* one for all integers, one for all truth values, and none that is complex */
    int64_t size;           /* of each value */
} cs_storage;

cs_storage cs_basic_storage(int basic, int64_t size);
cs_number cs_basic_number(int basic, int64_t size);

#endif
