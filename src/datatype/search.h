/* What the stages of an overlap test share. Each takes a cluster: spans whose owners are blocks. */
#ifndef CS_DATATYPE_SEARCH_H
#define CS_DATATYPE_SEARCH_H

#include "datatype/block.h"
#include "datatype/clash.h"
#include "datatype/layout.h"
#include "datatype/span.h"

/* The blocks of both lists are numbered through. */
typedef struct {
    const cs_block *firsts, *seconds;
    int64_t first_count, count;
    bool within; /* there is one list, and any two bytes of it count */
    int64_t steps_left, runs_left;
    cs_clash *clash;
} cs_search;

static inline bool cs_search_is_second(const cs_search *search, int64_t owner)
{
    return owner >= search->first_count;
}

static inline const cs_block *cs_search_block(const cs_search *search, int64_t owner)
{
    return cs_search_is_second(search, owner) ? &search->seconds[owner - search->first_count]
                                              : &search->firsts[owner];
}

/* Notes the clash, and returns CS_OVERLAPPING. */
static inline cs_overlap cs_search_found(const cs_search *search, int64_t one, int64_t other, int64_t address)
{
    int64_t second = cs_max(one, other) - (search->within ? 0 : search->first_count);
    *search->clash = (cs_clash){(int)cs_min(one, other), (int)second, cs_address(NULL, address)};
    return CS_OVERLAPPING;
}

/* The verdict on two halves of a question. */
static inline cs_overlap cs_overlap_join(cs_overlap a, cs_overlap b)
{
    return a == CS_OVERLAPPING || b == CS_DISJOINT ? a : b;
}

/* Reasons about the blocks' loops, at a cost that does not grow with their counts. Spends steps. */
cs_overlap cs_search_strides(cs_search *search, const cs_span *cluster, int64_t count);

#endif
