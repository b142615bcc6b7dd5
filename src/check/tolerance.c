#include "check/tolerance.h"

#include <float.h>
#include <locale.h>
#include <math.h>

typedef struct {
    int64_t size; /* 0: no floating-point type */
    long double epsilon, smallest;
} real_format;

static bool is_made_of(const cs_call *call, MPI_Datatype basic)
{
    const cs_type *type;
    return cs_type_find(basic, &type) == CS_TYPE_OK &&
           type->representation == call->vector.type->representation;
}

static real_format format_of(const cs_call *call)
{
    if (!call->vector.bytes)
        return (real_format){0};
    if (is_made_of(call, MPI_FLOAT))
        return (real_format){sizeof(float), FLT_EPSILON, FLT_MIN};
    if (is_made_of(call, MPI_DOUBLE))
        return (real_format){sizeof(double), DBL_EPSILON, DBL_MIN};
    if (is_made_of(call, MPI_LONG_DOUBLE))
        return (real_format){sizeof(long double), LDBL_EPSILON, LDBL_MIN};
    return (real_format){0};
}

bool cs_results_comparable(const cs_call *call)
{
    if (!call->vector.bytes || format_of(call).size)
        return true;
    MPI_Op op = call->arguments->op;
    const bool integers = is_made_of(call, MPI_INT8_T) || is_made_of(call, MPI_INT16_T) ||
                          is_made_of(call, MPI_INT32_T) || is_made_of(call, MPI_INT64_T);
    /* A long double has padding, which an operation need not copy. */
    const bool rounds = !call->op || op == MPI_SUM || op == MPI_PROD || is_made_of(call, MPI_LONG_DOUBLE_INT);
    return integers || !rounds;
}

static long double read_real(real_format format, const char *at)
{
    union {
        float narrow;
        double usual;
        long double wide;
    } value;
    memcpy(&value, at, (size_t)format.size);
    return format.size == sizeof(float)    ? value.narrow
           : format.size == sizeof(double) ? value.usual
                                           : value.wide;
}

double cs_largest_operand(const cs_call *call)
{
    const real_format format = format_of(call);
    long double largest = 0;
    char strip[4096];
    for (int64_t offset = 0; format.size && offset < call->vector.bytes; offset += (int64_t)sizeof strip) {
        const int64_t bytes = cs_min(sizeof strip, call->vector.bytes - offset);
        cs_pack(&call->vector, offset, bytes, strip);
        for (int64_t at = 0; at < bytes; at += format.size)
            if (isfinite(read_real(format, strip + at)))
                largest = fmaxl(largest, fabsl(read_real(format, strip + at)));
    }
    return (double)largest;
}

static long double tolerance(const cs_call *call, real_format format, long double magnitude,
                             long double result)
{
    const long double ranks = call->channel->team->remote.size;
    if (!call->op)
        return sqrtl(format.epsilon) * fmaxl(magnitude, result);
    if (call->arguments->op == MPI_SUM)
        return ranks * ranks * format.epsilon * magnitude;
    return call->arguments->op == MPI_PROD ? 8 * ranks * format.epsilon * result + format.smallest : 0;
}

static void spell_reals(cs_difference *difference, real_format format, long double ours, long double theirs)
{
    const int digits = format.size == sizeof(float) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0), before = uselocale(plain);
    snprintf(difference->ours, sizeof difference->ours, "%.*Lg", digits, ours);
    snprintf(difference->theirs, sizeof difference->theirs, "%.*Lg", digits, theirs);
    uselocale(before);
    if (plain)
        freelocale(plain);
}

static bool find_real_difference(const cs_call *call, real_format format, double magnitude, const char *ours,
                                 const char *theirs, int64_t bytes, cs_difference *difference)
{
    const bool is_complex =
        (call->vector.type->flags & CS_TYPE_PREDEFINED) && call->vector.type->size == 2 * format.size;
    for (int64_t at = 0; at < bytes; at += format.size) {
        const long double our = read_real(format, ours + at), their = read_real(format, theirs + at);
        const long double other_part = is_complex ? read_real(format, ours + (at ^ format.size)) : 0;
        const long double result = fmaxl(fabsl(our), fabsl(their)) + fabsl(other_part);
        if (isfinite(our) && isfinite(their) &&
            fabsl(our - their) > tolerance(call, format, magnitude, result)) {
            difference->byte = at;
            spell_reals(difference, format, our, their);
            return true;
        }
    }
    return false;
}

bool cs_find_difference(const cs_call *call, double magnitude, const char *ours, const char *theirs,
                        int64_t bytes, cs_difference *difference)
{
    if (memcmp(ours, theirs, (size_t)bytes) == 0)
        return false;
    const real_format format = format_of(call);
    if (format.size)
        return find_real_difference(call, format, magnitude, ours, theirs, bytes, difference);
    int64_t at = 0;
    while (ours[at] == theirs[at])
        at++;
    difference->byte = at;
    snprintf(difference->ours, sizeof difference->ours, "0x%02x", (unsigned char)ours[at]);
    snprintf(difference->theirs, sizeof difference->theirs, "0x%02x", (unsigned char)theirs[at]);
    return true;
}
