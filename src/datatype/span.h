/* Ranges of addresses, sorted into clusters that touch no other. */
#ifndef CS_DATATYPE_SPAN_H
#define CS_DATATYPE_SPAN_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t start, end;
    int64_t owner;
} cs_span;

/* Sorts by start. False without memory. */
bool cs_spans_sort(cs_span *spans, int64_t count);

/* How many of the sorted spans, from the first on, hang together by shared addresses. */
int64_t cs_spans_cluster(const cs_span *spans, int64_t count);

#endif
