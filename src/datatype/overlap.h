/* Exact tests for bytes that blocks share: by bounds, then by strides, then by a walk within a budget. */
#ifndef CS_DATATYPE_OVERLAP_H
#define CS_DATATYPE_OVERLAP_H

#include "datatype/block.h"

typedef enum {
    CS_DISJOINT,
    CS_OVERLAPPING,
    CS_OVERLAP_UNKNOWN /* past the budget, or no memory */
} cs_overlap;

typedef struct {
    int first, second;   /* indices of the two blocks; equal where a block overlaps itself */
    const char *address; /* a byte that both hold */
} cs_clash;

/* Whether any byte lies in two of the blocks, or twice in one. Empty blocks are skipped. */
cs_overlap cs_overlap_within(const cs_block *blocks, int count, cs_clash *clash);

/* Whether a byte lies both in one of `firsts` and in one of `seconds`. Each list may overlap itself. */
cs_overlap cs_overlap_between(const cs_block *firsts, int first_count, const cs_block *seconds,
                              int second_count, cs_clash *clash);

#endif
