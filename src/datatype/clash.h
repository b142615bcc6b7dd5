/* The result of a test for overlap. */
#ifndef CS_DATATYPE_CLASH_H
#define CS_DATATYPE_CLASH_H

typedef enum {
    CS_DISJOINT,
    CS_OVERLAPPING,
    CS_OVERLAP_UNKNOWN /* past the budget, or no memory */
} cs_overlap;

typedef struct {
    int first, second;   /* indices of the two blocks; equal where a block overlaps itself */
    const char *address; /* a byte that both hold */
} cs_clash;

#endif
