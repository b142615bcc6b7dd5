/* What the two-phase algorithm offers besides its row in the table. */
#ifndef CS_IO_TWO_PHASE_TWO_PHASE_H
#define CS_IO_TWO_PHASE_TWO_PHASE_H

#include "coll/algorithm.h"

/* It sets access->conflict as it writes. */
extern const cs_algorithm cs_algorithm_two_phase;

/* Collective: sets access->conflict without moving a byte. False where a member has no memory. */
bool cs_two_phase_find_conflict(const cs_call *call);

#endif
