/* How the members' accesses lie in the file. They exchange bounds and totals, never pieces. */
#ifndef CS_IO_ACCESS_RANGE_H
#define CS_IO_ACCESS_RANGE_H

#include "call/access.h"

/* Local: sets access->range. */
void cs_access_range_measure(const cs_call *call);

/* Before the header is posted: lets the agreement join the members' bounds. */
void cs_access_range_copy_in(cs_call *call);

/* Collective, for an access that all members have agreed on. Sets access->interleaves, and raises in
 * call->agreed CS_INTERLEAVED where merging would pay. It costs nothing where the agreement has shown that
 * the bounds lie apart. */
void cs_access_range_compare(cs_call *call);

/* Collective, and does nothing the second time. Clamps a read to the end of the file, and fills file->ranges.
 */
void cs_access_range_gather(const cs_call *call);

/* Local: shortens a read that has met the end of the file to `bytes`. */
void cs_access_range_shorten(const cs_call *call, int64_t bytes);

/* The unit to which file domains are aligned. The hints of member 0 hold for all. */
int64_t cs_access_range_stripe(const cs_file *file);

#endif
