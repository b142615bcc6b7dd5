/* Exact tests for bytes that blocks share: by bounds, then by strides, then by a walk within a budget. */
#ifndef CS_DATATYPE_OVERLAP_H
#define CS_DATATYPE_OVERLAP_H

#include "datatype/block.h"
#include "datatype/clash.h"

/* Whether any byte lies in two of the blocks, or twice in one. Empty blocks are skipped. */
cs_overlap cs_overlap_within(const cs_block *blocks, int count, cs_clash *clash);

/* Whether a byte lies both in one of `firsts` and in one of `seconds`. Each list may overlap itself. */
cs_overlap cs_overlap_between(const cs_block *firsts, int first_count, const cs_block *seconds,
                              int second_count, cs_clash *clash);

#endif
