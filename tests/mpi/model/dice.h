/* Seeded random numbers that are the same on every machine. */
#ifndef TESTS_MODEL_DICE_H
#define TESTS_MODEL_DICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} dice;

/* Dice that depend only on `parent` and `label`, so that any rank can repeat another's throws. */
dice dice_for(dice parent, int64_t label);

uint64_t roll_bits(dice *source);

/* From `least` to `most`, both included. */
int roll(dice *source, int least, int most);

bool one_in(dice *source, int odds);

/* A divisor of `number`, which is positive. */
int roll_divisor(dice *source, int number);

/* Fills `parts` with `count` numbers, zeros among them, that add up to `total`. */
void roll_parts(dice *source, int total, int count, int *parts);

/* Fills `order` with 0 to count - 1, shuffled. */
void roll_order(dice *source, int count, int *order);

void roll_bytes(dice *source, size_t length, unsigned char *bytes);

#endif
