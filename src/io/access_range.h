/* How the members' accesses lie in the file. They exchange bounds and totals, never pieces. */
#ifndef CS_IO_ACCESS_RANGE_H
#define CS_IO_ACCESS_RANGE_H

#include "call/access.h"

/* Local: sets access->range. */
void cs_access_range_measure(cs_call *call);

/* Collective, for an access that all members have agreed on. Clamps a read to the end of the file, fills
 * file->ranges and access->interleaves, and raises in call->agreed CS_INTERLEAVED where merging would pay,
 * and CS_LOCKED_OUT. */
void cs_access_range_share(cs_call *call);

/* The unit to which file domains are aligned. The hints of member 0 hold for all. */
int64_t cs_access_range_stripe(const cs_file *file);

#endif
