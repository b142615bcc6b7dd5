/* A muster: the members of a communicator try to come together, although some may never come. */
#ifndef CS_TRANSPORT_MUSTER_H
#define CS_TRANSPORT_MUSTER_H

#include "transport/channel.h"

/* For call `sequence`. Where all members come within `seconds` of each other, all get a new private
 * intracommunicator, ranked by member. Otherwise each that comes gets MPI_COMM_NULL. */
MPI_Comm cs_muster(const cs_channel *channel, uint64_t sequence, double seconds);

#endif
