#include "datatype/basic.h"

#include "base/number.h"

/* clang-format off */
#define BASIC(type, kind) {.name = #type, .handle = (type), .family = CS_FAMILY_##kind}
#define F90(text, kind) {.name = (text), .handle = MPI_DATATYPE_NULL, .family = CS_FAMILY_##kind}
#define TWO(type, each) {#type, (type), CS_FAMILY_PAIR, (each), (each), 0}
#define WITH_INT(type, value, c_type) \
    {#type, (type), CS_FAMILY_PAIR, (value), MPI_INT, sizeof(c_type) < _Alignof(int) ? _Alignof(int) : 0}
/* clang-format on */

/* A library leaves an optional type that it lacks undefined, or defines it as MPI_DATATYPE_NULL. */
const cs_basic cs_basics[] = {
    [CS_BASIC_F90_INTEGER] = F90("f90_integer", SIGNED),
    [CS_BASIC_F90_REAL] = F90("f90_real", REAL),
    [CS_BASIC_F90_COMPLEX] = F90("f90_complex", COMPLEX),
    BASIC(MPI_DOUBLE, REAL),
    BASIC(MPI_FLOAT, REAL),
    BASIC(MPI_DOUBLE_PRECISION, REAL),
    BASIC(MPI_REAL, REAL),
    BASIC(MPI_INT, SIGNED),
    BASIC(MPI_LONG, SIGNED),
    BASIC(MPI_LONG_LONG, SIGNED),
    BASIC(MPI_SHORT, SIGNED),
    BASIC(MPI_SIGNED_CHAR, SIGNED),
    BASIC(MPI_INT8_T, SIGNED),
    BASIC(MPI_INT16_T, SIGNED),
    BASIC(MPI_INT32_T, SIGNED),
    BASIC(MPI_INT64_T, SIGNED),
    BASIC(MPI_INTEGER, SIGNED),
    BASIC(MPI_AINT, SIGNED),
    BASIC(MPI_OFFSET, SIGNED),
    BASIC(MPI_COUNT, SIGNED),
    BASIC(MPI_UNSIGNED, UNSIGNED),
    BASIC(MPI_UNSIGNED_LONG, UNSIGNED),
    BASIC(MPI_UNSIGNED_LONG_LONG, UNSIGNED),
    BASIC(MPI_UNSIGNED_SHORT, UNSIGNED),
    BASIC(MPI_UNSIGNED_CHAR, UNSIGNED),
    BASIC(MPI_UINT8_T, UNSIGNED),
    BASIC(MPI_UINT16_T, UNSIGNED),
    BASIC(MPI_UINT32_T, UNSIGNED),
    BASIC(MPI_UINT64_T, UNSIGNED),
    BASIC(MPI_CHAR, CHARACTER),
    BASIC(MPI_WCHAR, CHARACTER),
    BASIC(MPI_CHARACTER, CHARACTER),
    BASIC(MPI_C_FLOAT_COMPLEX, COMPLEX),
    BASIC(MPI_C_DOUBLE_COMPLEX, COMPLEX),
    BASIC(MPI_CXX_FLOAT_COMPLEX, COMPLEX),
    BASIC(MPI_CXX_DOUBLE_COMPLEX, COMPLEX),
    BASIC(MPI_COMPLEX, COMPLEX),
    BASIC(MPI_DOUBLE_COMPLEX, COMPLEX),
    BASIC(MPI_LONG_DOUBLE, LONG_DOUBLE),
    BASIC(MPI_C_LONG_DOUBLE_COMPLEX, LONG_DOUBLE_COMPLEX),
    BASIC(MPI_CXX_LONG_DOUBLE_COMPLEX, LONG_DOUBLE_COMPLEX),
    BASIC(MPI_C_BOOL, BOOL),
    BASIC(MPI_CXX_BOOL, BOOL),
    BASIC(MPI_LOGICAL, LOGICAL),
    BASIC(MPI_BYTE, BYTE),
    BASIC(MPI_PACKED, PACKED),
    WITH_INT(MPI_FLOAT_INT, MPI_FLOAT, float),
    WITH_INT(MPI_DOUBLE_INT, MPI_DOUBLE, double),
    WITH_INT(MPI_LONG_INT, MPI_LONG, long),
    WITH_INT(MPI_SHORT_INT, MPI_SHORT, short),
    WITH_INT(MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, long double),
    TWO(MPI_2INT, MPI_INT),
    TWO(MPI_2INTEGER, MPI_INTEGER),
    TWO(MPI_2REAL, MPI_REAL),
    TWO(MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION),
#ifdef MPI_2COMPLEX
    TWO(MPI_2COMPLEX, MPI_COMPLEX),
#endif
#ifdef MPI_2DOUBLE_COMPLEX
    TWO(MPI_2DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX),
#endif
#ifdef MPI_INTEGER1
    BASIC(MPI_INTEGER1, SIGNED),
#endif
#ifdef MPI_INTEGER2
    BASIC(MPI_INTEGER2, SIGNED),
#endif
#ifdef MPI_INTEGER4
    BASIC(MPI_INTEGER4, SIGNED),
#endif
#ifdef MPI_INTEGER8
    BASIC(MPI_INTEGER8, SIGNED),
#endif
#ifdef MPI_INTEGER16
    BASIC(MPI_INTEGER16, SIGNED),
#endif
#ifdef MPI_REAL2
    BASIC(MPI_REAL2, REAL),
#endif
#ifdef MPI_REAL4
    BASIC(MPI_REAL4, REAL),
#endif
#ifdef MPI_REAL8
    BASIC(MPI_REAL8, REAL),
#endif
#ifdef MPI_REAL16
    BASIC(MPI_REAL16, REAL),
#endif
#ifdef MPI_COMPLEX4
    BASIC(MPI_COMPLEX4, COMPLEX),
#endif
#ifdef MPI_COMPLEX8
    BASIC(MPI_COMPLEX8, COMPLEX),
#endif
#ifdef MPI_COMPLEX16
    BASIC(MPI_COMPLEX16, COMPLEX),
#endif
#ifdef MPI_COMPLEX32
    BASIC(MPI_COMPLEX32, COMPLEX),
#endif
#ifdef MPI_LOGICAL1
    BASIC(MPI_LOGICAL1, LOGICAL),
#endif
#ifdef MPI_LOGICAL2
    BASIC(MPI_LOGICAL2, LOGICAL),
#endif
#ifdef MPI_LOGICAL4
    BASIC(MPI_LOGICAL4, LOGICAL),
#endif
#ifdef MPI_LOGICAL8
    BASIC(MPI_LOGICAL8, LOGICAL),
#endif
#ifdef MPI_LOGICAL16
    BASIC(MPI_LOGICAL16, LOGICAL),
#endif
#ifdef MPIX_C_FLOAT16
    BASIC(MPIX_C_FLOAT16, REAL),
#endif
};

const int cs_basic_count = CS_LENGTH(cs_basics);
_Static_assert(CS_LENGTH(cs_basics) <= CS_BASIC_LIMIT, "CS_BASIC_LIMIT is too small");

int cs_basic_find(MPI_Datatype handle)
{
    if (handle == MPI_DATATYPE_NULL)
        return -1;
    /* The standard makes these synonyms, but not one handle. */
    if (handle == MPI_LONG_LONG_INT)
        handle = MPI_LONG_LONG;
    if (handle == MPI_C_COMPLEX)
        handle = MPI_C_FLOAT_COMPLEX;
    for (int i = 0; i < cs_basic_count; i++)
        if (cs_basics[i].handle == handle)
            return i;
    return -1;
}

cs_storage cs_basic_storage(int basic, int64_t size)
{
    switch (cs_basics[basic].family) {
    case CS_FAMILY_UNSIGNED:
    case CS_FAMILY_CHARACTER:
        return (cs_storage){CS_FAMILY_SIGNED, size};
    case CS_FAMILY_LOGICAL:
        return (cs_storage){CS_FAMILY_BOOL, size};
    case CS_FAMILY_COMPLEX:
        return (cs_storage){CS_FAMILY_REAL, size / 2};
    case CS_FAMILY_LONG_DOUBLE_COMPLEX:
        return (cs_storage){CS_FAMILY_LONG_DOUBLE, size / 2};
    default:
        return (cs_storage){cs_basics[basic].family, size};
    }
}

cs_number cs_basic_number(int basic, int64_t size)
{
    static const struct {
        cs_basic_family family;
        int size;
    } shapes[CS_NUMBERS] = {
        [CS_NUMBER_INT8] = {CS_FAMILY_SIGNED, 1},
        [CS_NUMBER_INT16] = {CS_FAMILY_SIGNED, 2},
        [CS_NUMBER_INT32] = {CS_FAMILY_SIGNED, 4},
        [CS_NUMBER_INT64] = {CS_FAMILY_SIGNED, 8},
        [CS_NUMBER_UINT8] = {CS_FAMILY_UNSIGNED, 1},
        [CS_NUMBER_UINT16] = {CS_FAMILY_UNSIGNED, 2},
        [CS_NUMBER_UINT32] = {CS_FAMILY_UNSIGNED, 4},
        [CS_NUMBER_UINT64] = {CS_FAMILY_UNSIGNED, 8},
        [CS_NUMBER_FLOAT] = {CS_FAMILY_REAL, sizeof(float)},
        [CS_NUMBER_DOUBLE] = {CS_FAMILY_REAL, sizeof(double)},
        [CS_NUMBER_FLOAT_COMPLEX] = {CS_FAMILY_COMPLEX, 2 * sizeof(float)},
        [CS_NUMBER_DOUBLE_COMPLEX] = {CS_FAMILY_COMPLEX, 2 * sizeof(double)},
        [CS_NUMBER_BOOL] = {CS_FAMILY_BOOL, 1},
        [CS_NUMBER_BYTE] = {CS_FAMILY_BYTE, 1},
    };
    for (cs_number number = CS_NUMBER_NONE + 1; number < CS_NUMBERS; number++)
        if (shapes[number].family == cs_basics[basic].family && shapes[number].size == size)
            return number;
    return CS_NUMBER_NONE;
}
