#include "model/dice.h"

#include <string.h>

/* SplitMix64. */
uint64_t roll_bits(dice *source)
{
    uint64_t bits = source->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

dice dice_for(dice parent, int64_t label)
{
    dice child = {roll_bits(&parent) ^ (uint64_t)label};
    return (dice){roll_bits(&child)};
}

int roll(dice *source, int least, int most)
{
    return least + (int)(roll_bits(source) % (uint64_t)(most - least + 1));
}

bool one_in(dice *source, int odds)
{
    return roll(source, 1, odds) == 1;
}

int roll_divisor(dice *source, int number)
{
    int divisor = 1;
    for (int factor = 2; number > 1; factor++)
        for (; number % factor == 0; number /= factor)
            divisor *= one_in(source, 2) ? factor : 1;
    return divisor;
}

void roll_parts(dice *source, int total, int count, int *parts)
{
    for (int i = 0; i < count; i++) {
        int left = count - i;
        int most = left <= 2 ? total : 2 * total / left + (total > 0);
        parts[i] = left == 1 ? total : roll(source, 0, most);
        total -= parts[i];
    }
}

void roll_order(dice *source, int count, int *order)
{
    for (int i = 0; i < count; i++) {
        int other = roll(source, 0, i);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

void roll_bytes(dice *source, size_t length, unsigned char *bytes)
{
    uint64_t bits;
    size_t done = 0;
    for (; done + sizeof bits <= length; done += sizeof bits) {
        bits = roll_bits(source);
        memcpy(bytes + done, &bits, sizeof bits);
    }
    bits = roll_bits(source);
    memcpy(bytes + done, &bits, length - done);
}
