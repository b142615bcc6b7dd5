/* What the relay does before the opening. */
#ifndef CS_COLL_EAGER_RELAY_H
#define CS_COLL_EAGER_RELAY_H

#include "coll/algorithm.h"

extern const cs_algorithm cs_algorithm_relay;

/* For a call that rides between cells: packs its records where cs_relay_exchange looks for them. */
void cs_relay_copy_in(cs_call *call);

#endif
