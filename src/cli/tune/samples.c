#include "cli/tune/samples.h"

#include <math.h>

#include "cli/median.h"

static const double margin = 1.03, chance = 0.01;

double cs_samples_median(const cs_samples *samples)
{
    cs_samples sorted = *samples;
    return cs_median(sorted.seconds, sorted.count);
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
