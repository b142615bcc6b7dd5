/* The median of timings, for bench and tune alike. */
#ifndef CS_CLI_MEDIAN_H
#define CS_CLI_MEDIAN_H

#include <stdlib.h>

static inline int cs_compare_doubles(const void *left, const void *right)
{
    const double one = *(const double *)left, other = *(const double *)right;
    return (one > other) - (one < other);
}

/* Sorts the samples, of which there is at least one. */
static inline double cs_median(double *samples, int count)
{
    qsort(samples, (size_t)count, sizeof *samples, cs_compare_doubles);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

#endif
