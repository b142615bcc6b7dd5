/* The times of one candidate, round by round, and what may be concluded from them. */
#ifndef CS_CLI_TUNE_SAMPLES_H
#define CS_CLI_TUNE_SAMPLES_H

#include <stdbool.h>

enum { CS_FEWEST_SAMPLES = 7, CS_MOST_SAMPLES = 101 };

typedef struct {
    int count;
    double seconds[CS_MOST_SAMPLES];
} cs_samples;

/* There is at least one. */
double cs_samples_median(const cs_samples *samples);

/* Whether `one` is faster beyond the noise: by 3% or more, in so many rounds that an equal would get there
 * about once in a hundred trials. Both are from the same rounds. */
bool cs_samples_beat(const cs_samples *one, const cs_samples *other);

#endif
