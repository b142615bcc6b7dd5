#include "datatype/runs.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "datatype/bulk.h"
#include "datatype/processor.h"

enum { CHUNK = 32, LONGEST_INLINE = 256, LONGEST_WITH_AVX2 = 2048 };

/* How a run is moved. With a constant `unit` and `style`, each memcpy below is a load and a store. */
typedef enum {
    ONCE,   /* the width is `unit` */
    TWICE,  /* up to twice `unit`: the two ends, which may overlap */
    CHUNKS, /* above `unit` */
    CALL,
} move_style;

static CS_INLINE void move(char *to, const char *from, int64_t width, int64_t unit, move_style style)
{
    if (style == CALL) {
        cs_copy(to, from, width);
        return;
    }
    memcpy(to, from, (size_t)unit);
    if (style == CHUNKS)
        for (int64_t at = unit; at < width - unit; at += unit)
            memcpy(to + at, from + at, (size_t)unit);
    if (style != ONCE)
        memcpy(to + width - unit, from + width - unit, (size_t)unit);
}

/* Calls loop(arguments, unit, style) with the constants that suit the width. */
/* clang-format off */
#define FOR_WIDTH(width, loop, ...) \
    ((width) == 8 ? loop(__VA_ARGS__, 8, ONCE) : \
     (width) == 4 ? loop(__VA_ARGS__, 4, ONCE) : \
     (width) == 16 ? loop(__VA_ARGS__, 16, ONCE) : \
     (width) == 1 ? loop(__VA_ARGS__, 1, ONCE) : \
     (width) == 2 ? loop(__VA_ARGS__, 2, ONCE) : \
     (width) < 4 ? loop(__VA_ARGS__, 2, TWICE) : \
     (width) < 8 ? loop(__VA_ARGS__, 4, TWICE) : \
     (width) < 16 ? loop(__VA_ARGS__, 8, TWICE) : \
     (width) <= CHUNK ? loop(__VA_ARGS__, 16, TWICE) : \
     (width) <= 2 * CHUNK ? loop(__VA_ARGS__, CHUNK, TWICE) : \
     (width) <= LONGEST_INLINE ? loop(__VA_ARGS__, CHUNK, CHUNKS) : \
     loop(__VA_ARGS__, 0, CALL))
/* clang-format on */

static CS_INLINE void strided(char *to, const char *from, int64_t width, cs_axis axis, int64_t unit,
                              move_style style)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < axis.count; i++)
        move(to + i * axis.to, from + i * axis.from, width, unit, style);
}

#ifdef __x86_64__
CS_FOR_AVX2 static CS_INLINE void move_line(char *to, const char *from)
{
    typedef char __attribute__((vector_size(CHUNK), aligned(1), may_alias)) chunk;
    ((chunk *)to)[0] = ((const chunk *)from)[0];
    ((chunk *)to)[1] = ((const chunk *)from)[1];
}

/* Runs of a few cache lines: too short to repay a call, or for the hardware to prefetch them. */
CS_FOR_AVX2 static void strided_lines(char *to, const char *from, int64_t width, cs_axis axis)
{
    int64_t ahead = LONGEST_WITH_AVX2 / width + 1;
    int64_t last = width - CS_CACHE_LINE;
    for (int64_t i = 0; i < axis.count; i++) {
        char *into = to + i * axis.to;
        const char *out_of = from + i * axis.from;
        for (int64_t at = 0; at < last; at += CS_CACHE_LINE) {
            __builtin_prefetch(cs_address(into, ahead * axis.to + at));
            __builtin_prefetch(cs_address(out_of, ahead * axis.from + at));
            move_line(into + at, out_of + at);
        }
        if (width > LONGEST_INLINE) {
            __builtin_prefetch(cs_address(into, ahead * axis.to + last));
            __builtin_prefetch(cs_address(out_of, ahead * axis.from + last));
            __builtin_prefetch(cs_address(into, ahead * axis.to + width - 1));
            __builtin_prefetch(cs_address(out_of, ahead * axis.from + width - 1));
        }
        move_line(into + last, out_of + last);
    }
}
#endif

void cs_copy_strided(char *to, const char *from, int64_t width, const cs_axis *axis)
{
#ifdef __x86_64__
    if (width > CS_CACHE_LINE && width <= LONGEST_WITH_AVX2 && cs_vectors_in_use >= CS_VECTORS_AVX2) {
        strided_lines(to, from, width, *axis);
        return;
    }
#endif
    FOR_WIDTH(width, strided, to, from, width, *axis);
}

static CS_INLINE void two_fields(char *to, const char *from, cs_field first, cs_field second, cs_axis axis,
                                 int64_t first_unit, int64_t second_unit)
{
    enum { RECORDS_AHEAD = 24 };
    /* Not the packed side: that may be a slot which another core holds. */
    const bool packs = llabs(axis.from) > llabs(axis.to);
    const int64_t stride = packs ? axis.from : axis.to;
    const char *ahead = cs_address(packs ? from : to, RECORDS_AHEAD * stride);
    for (int64_t i = 0; i < axis.count; i++) {
        char *into = to + i * axis.to;
        const char *out_of = from + i * axis.from;
        __builtin_prefetch(cs_address(ahead, i * stride));
        move(into + first.to, out_of + first.from, first.width, first_unit,
             first.width == first_unit ? ONCE : TWICE);
        move(into + second.to, out_of + second.from, second.width, second_unit,
             second.width == second_unit ? ONCE : TWICE);
    }
}

#define FOR_UNIT(width, loop, ...) \
    ((width) < 8 ? loop(__VA_ARGS__, 4) : (width) < 16 ? loop(__VA_ARGS__, 8) : loop(__VA_ARGS__, 16))

static CS_INLINE void two_fields_from(char *to, const char *from, const cs_field *fields, cs_axis axis,
                                      int64_t first_unit)
{
    FOR_UNIT(fields[1].width, two_fields, to, from, fields[0], fields[1], axis, first_unit);
}

void cs_copy_two_fields(char *to, const char *from, const cs_field *fields, const cs_axis *axis)
{
    FOR_UNIT(fields[0].width, two_fields_from, to, from, fields, *axis);
}

static CS_INLINE void grid(char *to, const char *from, int64_t width, cs_axis inner, cs_axis outer,
                           int64_t unit, move_style style)
{
    for (int64_t i = 0; i < outer.count; i++)
        strided(to + i * outer.to, from + i * outer.from, width, inner, unit, style);
}

void cs_copy_grid(char *to, const char *from, int64_t width, const cs_axis *inner, const cs_axis *outer)
{
    FOR_WIDTH(width, grid, to, from, width, *inner, *outer);
}

static CS_INLINE void listed(cs_listed list, int64_t width, int64_t stride, int64_t unit, move_style style)
{
    if (list.packing)
        for (int64_t i = 0; i < list.count; i++)
            move(list.stream + i * stride, list.memory + list.offsets[i], width, unit, style);
    else
        for (int64_t i = 0; i < list.count; i++)
            move(list.memory + list.offsets[i], list.stream + i * stride, width, unit, style);
}

void cs_copy_listed(const cs_listed *list, int64_t width, int64_t stride)
{
    FOR_WIDTH(width, listed, *list, width, stride);
}

static CS_INLINE void ragged(cs_listed runs, const int64_t *starts, int64_t unit)
{
    for (int64_t i = 0; i < runs.count; i++) {
        int64_t width = starts[i + 1] - starts[i];
        char *run = runs.memory + runs.offsets[i];
        cs_copy_run(runs.packing ? runs.stream : run, runs.packing ? run : runs.stream, width, unit);
        runs.stream += width;
    }
}

void cs_copy_ragged(const cs_listed *list, const int64_t *starts)
{
    CS_FOR_MEAN_WIDTH(starts[list->count] - starts[0], list->count, ragged, *list, starts);
}
