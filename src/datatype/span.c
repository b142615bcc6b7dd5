#include "datatype/span.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"

enum { FEW = 48, DIGIT_BITS = 10, DIGITS = 1 << DIGIT_BITS };

static void sort_by_insertion(cs_span *spans, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        cs_span moved = spans[i];
        int64_t place = i;
        for (; place > 0 && spans[place - 1].start > moved.start; place--)
            spans[place] = spans[place - 1];
        spans[place] = moved;
    }
}

static size_t digit_of(const cs_span *span, int64_t lowest, int shift)
{
    return (((uint64_t)span->start - (uint64_t)lowest) >> shift) % DIGITS;
}

static void sort_by_digit(cs_span *to, const cs_span *from, int64_t count, int64_t lowest, int shift)
{
    int64_t places[DIGITS + 1] = {0};
    for (int64_t i = 0; i < count; i++)
        places[digit_of(&from[i], lowest, shift) + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (int64_t i = 0; i < count; i++)
        to[places[digit_of(&from[i], lowest, shift)]++] = from[i];
}

/* A radix sort over the bits in which the starts differ: several times as quick as qsort on a long walk. */
bool cs_spans_sort(cs_span *spans, int64_t count)
{
    if (count <= FEW) {
        sort_by_insertion(spans, count);
        return true;
    }
    int64_t lowest = spans[0].start;
    bool sorted = true;
    for (int64_t i = 1; i < count; i++) {
        lowest = cs_min(lowest, spans[i].start);
        sorted &= spans[i - 1].start <= spans[i].start;
    }
    if (sorted)
        return true;
    uint64_t bits = 0;
    for (int64_t i = 0; i < count; i++)
        bits |= (uint64_t)spans[i].start - (uint64_t)lowest;

    cs_span *sides[2] = {spans, malloc((size_t)count * sizeof *spans)};
    if (!sides[1])
        return false;
    int side = 0;
    for (int shift = __builtin_ctzll(bits); shift < 64 && bits >> shift; shift += DIGIT_BITS, side = !side)
        sort_by_digit(sides[!side], sides[side], count, lowest, shift);
    if (side)
        memcpy(spans, sides[1], (size_t)count * sizeof *spans);
    free(sides[1]);
    return true;
}

int64_t cs_spans_cluster(const cs_span *spans, int64_t count)
{
    int64_t end = spans[0].end;
    int64_t length = 1;
    for (; length < count && spans[length].start < end; length++)
        end = cs_max(end, spans[length].end);
    return length;
}
