/* A rank's share of the envelope's sums. They let one exchange test what would take a second Alltoall. */
#ifndef CS_CHECK_FINGERPRINT_H
#define CS_CHECK_FINGERPRINT_H

#include "call/call.h"

/* Fills the sums of call->own from the description and the fault. */
void cs_fingerprint(cs_call *call);

/* An envelope that sums to zero where all members have made equally many calls. */
cs_envelope cs_fingerprint_of_sequence(const cs_channel *channel);

#endif
