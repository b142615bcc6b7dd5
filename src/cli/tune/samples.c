#include "cli/tune/samples.h"

#include <math.h>
#include <stdlib.h>

static const double margin = 1.03, chance = 0.01;

static int compare_doubles(const void *left, const void *right)
{
    const double one = *(const double *)left, other = *(const double *)right;
    return (one > other) - (one < other);
}

double cs_samples_median(const cs_samples *samples)
{
    cs_samples sorted = *samples;
    qsort(sorted.seconds, (size_t)sorted.count, sizeof(double), compare_doubles);
    return (sorted.seconds[(sorted.count - 1) / 2] + sorted.seconds[sorted.count / 2]) / 2;
}

/* A sign test, which assumes nothing about the shape of the noise. */
bool cs_samples_beat(const cs_samples *one, const cs_samples *other)
{
    int losses = 0;
    for (int round = 0; round < one->count; round++)
        losses += one->seconds[round] * margin >= other->seconds[round];
    double term = ldexp(1, -one->count), tail = 0;
    for (int k = 0; k <= losses; k++) {
        tail += term;
        term = term * (one->count - k) / (k + 1);
    }
    return tail <= chance && cs_samples_median(one) * margin < cs_samples_median(other);
}
