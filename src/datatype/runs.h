/* The innermost loops of every copy: many short runs, moved without a call for each. */
#ifndef CS_DATATYPE_RUNS_H
#define CS_DATATYPE_RUNS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/number.h"
#include "datatype/bulk.h"

/* One of many runs whose widths follow no pattern that could be predicted. From one to four times the
 * constant `unit`, it takes no branch. */
static CS_INLINE void cs_copy_run(char *to, const char *from, int64_t width, int64_t unit)
{
    if ((uint64_t)(width - unit) > 3 * (uint64_t)unit) {
        cs_copy(to, from, width);
        return;
    }
    const int64_t second = cs_min(unit, width - unit), third = cs_min(2 * unit, width - unit);
    memcpy(to, from, (size_t)unit);
    memcpy(to + second, from + second, (size_t)unit);
    memcpy(to + third, from + third, (size_t)unit);
    memcpy(to + width - unit, from + width - unit, (size_t)unit);
}

/* Calls loop(arguments, unit) with the unit that suits `runs` runs of `bytes` in all. */
#define CS_FOR_MEAN_WIDTH(bytes, runs, loop, ...)   \
    ((bytes) < 4 * (runs)    ? loop(__VA_ARGS__, 1) \
     : (bytes) < 11 * (runs) ? loop(__VA_ARGS__, 4) \
     : (bytes) < 26 * (runs) ? loop(__VA_ARGS__, 8) \
                             : loop(__VA_ARGS__, 16))

/* `count` steps through two places in memory at once. */
typedef struct {
    int64_t count;
    int64_t to, from; /* the strides */
} cs_axis;

/* Copies a run of `width` bytes at each step. */
void cs_copy_strided(char *to, const char *from, int64_t width, const cs_axis *axis);

/* A run of a record, counted from the record's two places. */
typedef struct {
    int64_t to, from, width;
} cs_field;

/* Whether cs_copy_two_fields can take the first two. */
static inline bool cs_fields_go_together(const cs_field *fields)
{
    return cs_min(fields[0].width, fields[1].width) >= 4 && cs_max(fields[0].width, fields[1].width) <= 32;
}

/* Copies both at each step, in one pass. */
void cs_copy_two_fields(char *to, const char *from, const cs_field *fields, const cs_axis *axis);

/* cs_copy_strided for each step of `outer`. */
void cs_copy_grid(char *to, const char *from, int64_t width, const cs_axis *inner, const cs_axis *outer);

/* Runs at listed offsets from `memory`, and the stream that they are packed into or unpacked from. */
typedef struct {
    char *memory;
    char *stream;
    const int64_t *offsets;
    int64_t count;
    bool packing;
} cs_listed;

/* Each run has `width` bytes, and they lie `stride` apart in the stream. */
void cs_copy_listed(const cs_listed *list, int64_t width, int64_t stride);

/* Run i has starts[i + 1] - starts[i] bytes, and they follow each other in the stream. */
void cs_copy_ragged(const cs_listed *list, const int64_t *starts);

#endif
