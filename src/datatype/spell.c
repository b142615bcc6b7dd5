/* Spells a datatype as the calls that built it. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "datatype/basic.h"
#include "datatype/contents.h"
#include "datatype/type.h"

enum { SHOWN_ITEMS = 6 };

typedef struct {
    char *text;
    size_t length, capacity; /* `length` is what the whole text would need, as with snprintf */
} writer;

/* A constructor's parameters, a letter each. n: the length of the arrays; v: a value; V: an array of them;
 * o: an order; D: distributions; A: their arguments; t: a type; T: an array of them. */
static const struct {
    int combiner;
    const char *name, *parameters;
} constructors[] = {
    {MPI_COMBINER_DUP, "dup", "t"},
    {MPI_COMBINER_CONTIGUOUS, "contiguous", "vt"},
    {MPI_COMBINER_VECTOR, "vector", "vvvt"},
    {MPI_COMBINER_HVECTOR, "hvector", "vvvt"},
    {MPI_COMBINER_INDEXED, "indexed", "nVVt"},
    {MPI_COMBINER_HINDEXED, "hindexed", "nVVt"},
    {MPI_COMBINER_INDEXED_BLOCK, "indexed_block", "nvVt"},
    {MPI_COMBINER_HINDEXED_BLOCK, "hindexed_block", "nvVt"},
    {MPI_COMBINER_STRUCT, "struct", "nVVT"},
    {MPI_COMBINER_SUBARRAY, "subarray", "nVVVot"},
    {MPI_COMBINER_DARRAY, "darray", "vvnVDAVot"},
    {MPI_COMBINER_RESIZED, "resized", "tvv"},
    {MPI_COMBINER_F90_INTEGER, "f90_integer", "v"},
    {MPI_COMBINER_F90_REAL, "f90_real", "vv"},
    {MPI_COMBINER_F90_COMPLEX, "f90_complex", "vv"},
};

static void spell(writer *out, MPI_Datatype handle, int depth);

static bool is_full(const writer *out)
{
    return out->length >= out->capacity;
}

__attribute__((format(printf, 2, 3))) static void put(writer *out, const char *format, ...)
{
    if (is_full(out))
        return;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out->text + out->length, out->capacity - out->length, format, arguments);
    va_end(arguments);
    out->length += length > 0 ? (size_t)length : 0;
}

static void put_value(writer *out, char letter, int64_t value)
{
    if (letter == 'o')
        put(out, "%s", value == MPI_ORDER_C ? "MPI_ORDER_C" : "MPI_ORDER_FORTRAN");
    else if (letter == 'D' && value == MPI_DISTRIBUTE_NONE)
        put(out, "none");
    else if (letter == 'D')
        put(out, "%s", value == MPI_DISTRIBUTE_BLOCK ? "block" : "cyclic");
    else if (letter == 'A' && value == MPI_DISTRIBUTE_DFLT_DARG)
        put(out, "default");
    else
        put(out, "%" PRId64, value);
}

static void put_array(writer *out, char letter, const int64_t *values, const MPI_Datatype *types,
                      int64_t length, int depth)
{
    put(out, "{");
    for (int64_t i = 0; i < cs_min(length, SHOWN_ITEMS); i++) {
        put(out, "%s", i ? ", " : "");
        if (letter == 'T')
            spell(out, types[i], depth + 1);
        else
            put_value(out, letter, values[i]);
    }
    put(out, "%s}", length > SHOWN_ITEMS ? ", ..." : "");
}

static void put_arguments(writer *out, const char *parameters, const cs_contents *contents, int depth)
{
    const int64_t *values = contents->values;
    const int64_t *end = values + contents->value_count;
    int64_t length = 0;
    for (const char *letter = parameters; *letter; letter++) {
        put(out, "%s", letter > parameters ? ", " : "");
        if (*letter == 't' && contents->type_count > 0) {
            spell(out, contents->types[0], depth + 1);
        } else if (*letter == 'T') {
            put_array(out, 'T', NULL, contents->types, contents->type_count, depth);
        } else if (strchr("VDA", *letter) && length <= end - values) {
            put_array(out, *letter, values, NULL, length, depth);
            values += length;
        } else if (strchr("nvo", *letter) && values < end) {
            length = *letter == 'n' ? *values : length;
            put_value(out, *letter, *values++);
        }
    }
}

/* Open MPI names a copy "Dup " and the original's name, and makes up other names from its own types'. */
static void put_given_name(writer *out, MPI_Datatype handle, bool copy_of_argument)
{
    char buffer[MPI_MAX_OBJECT_NAME] = "";
    int length = 0;
    PMPI_Type_get_name(handle, buffer, &length);
    const char *name = buffer;
    if (copy_of_argument && strncmp(name, "Dup ", 4) == 0)
        name += 4;
    if (*name && strncmp(name, "Dup ", 4) != 0 && strncmp(name, "MPI_", 4) != 0)
        put(out, "\"%s\" = ", name);
}

static void put_named(writer *out, MPI_Datatype handle)
{
    int basic = cs_basic_find(handle);
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length = 0;
    if (basic < 0)
        PMPI_Type_get_name(handle, name, &length);
    put(out, "%s", basic < 0 ? name : cs_basics[basic].name);
}

static void put_constructor(writer *out, MPI_Datatype handle, const cs_contents *contents, int depth)
{
    if (!cs_handle_is_predefined(handle))
        put_given_name(out, handle, depth > 0);
    for (size_t i = 0; i < CS_LENGTH(constructors); i++) {
        if (constructors[i].combiner == contents->combiner) {
            put(out, "%s(", constructors[i].name);
            put_arguments(out, constructors[i].parameters, contents, depth);
            put(out, ")");
            return;
        }
    }
    put(out, "a derived type");
}

static void spell(writer *out, MPI_Datatype handle, int depth)
{
    cs_contents contents;
    if (!handle || handle == MPI_DATATYPE_NULL) {
        put(out, "MPI_DATATYPE_NULL");
    } else if (is_full(out) || depth > CS_NESTING_LIMIT || !cs_contents_read(handle, &contents)) {
        put(out, "...");
    } else {
        if (contents.combiner == MPI_COMBINER_NAMED)
            put_named(out, handle);
        else
            put_constructor(out, handle, &contents, depth);
        cs_contents_free(&contents);
    }
}

void cs_type_spell(MPI_Datatype handle, char *text, size_t capacity)
{
    writer out = {text, 0, capacity};
    spell(&out, handle, 0);
    if (!is_full(&out) || capacity < sizeof "...")
        return;
    size_t end = capacity - sizeof "...";
    while (end > 0 && (text[end] & 0xc0) == 0x80) /* not inside a UTF-8 character of a name */
        end--;
    memcpy(text + end, "...", sizeof "...");
}
