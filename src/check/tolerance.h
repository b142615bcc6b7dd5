/* When two results of a call count as the same. Moved data and integer reductions: bit for bit.
 * Floating-point reductions over p ranks, which may combine in any order, with M the largest operand and e
 * the type's epsilon:
 *
 *     MPI_SUM              within p x p x e x M
 *     MPI_PROD             within 8 x p x e x the result's magnitude
 *     a program's own      within sqrt(e) x the larger of M and the result
 *     the others           equal as numbers
 *
 * Results that are not finite are not compared, since overflow and NaN depend on the order too.
 */
#ifndef CS_CHECK_TOLERANCE_H
#define CS_CHECK_TOLERANCE_H

#include "call/call.h"

/* False for a program's operation on a mixed type, which may round in ways that collshim cannot bound. */
bool cs_results_comparable(const cs_call *call);

/* The largest finite magnitude in this rank's vector; 0 unless the call reduces floating-point numbers. */
double cs_largest_operand(const cs_call *call);

typedef struct {
    int64_t byte;
    char ours[40], theirs[40];
} cs_difference;

/* Compares packed results, of a length that cuts no complex number. */
bool cs_find_difference(const cs_call *call, double magnitude, const char *ours, const char *theirs,
                        int64_t bytes, cs_difference *difference);

#endif
