#include "datatype/runs.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { CHUNK = 32, LONGEST_INLINE = 256 };

/* How a run is moved. With a constant `unit` and `style`, each memcpy below is a load and a store. */
typedef enum {
    ONCE,   /* the width is `unit` */
    TWICE,  /* up to twice `unit`: the two ends, which may overlap */
    CHUNKS, /* above `unit` */
    CALL,
} move_style;

INLINE void move(char *to, const char *from, int64_t width, int64_t unit, move_style style)
{
    if (style == CALL) {
        memcpy(to, from, (size_t)width);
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

INLINE void strided(char *to, const char *from, int64_t width, cs_axis axis, int64_t unit, move_style style)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < axis.count; i++)
        move(to + i * axis.to, from + i * axis.from, width, unit, style);
}

void cs_copy_strided(char *to, const char *from, int64_t width, const cs_axis *axis)
{
    FOR_WIDTH(width, strided, to, from, width, *axis);
}

INLINE void listed(cs_listed list, int64_t width, int64_t stride, int64_t unit, move_style style)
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

/* Few branches, and each for a wide range: the widths follow no pattern that could be predicted. */
INLINE void move_any(char *to, const char *from, int64_t width)
{
    if (width > 2 * CHUNK)
        move(to, from, width, 0, CALL);
    else if (width > CHUNK)
        move(to, from, width, CHUNK, TWICE);
    else if (width > 16)
        move(to, from, width, 16, TWICE);
    else if (width >= 8)
        move(to, from, width, 8, TWICE);
    else if (width >= 4)
        move(to, from, width, 4, TWICE);
    else if (width >= 2)
        move(to, from, width, 2, TWICE);
    else
        *to = *from;
}

void cs_copy_ragged(const cs_listed *list, const int64_t *starts)
{
    cs_listed runs = *list;
    for (int64_t i = 0; i < runs.count; i++) {
        int64_t width = starts[i + 1] - starts[i];
        char *run = runs.memory + runs.offsets[i];
        move_any(runs.packing ? runs.stream : run, runs.packing ? run : runs.stream, width);
        runs.stream += width;
    }
}
