/* A blocking exchange of control messages, for members that have no endpoints, or cannot trust them. */
#ifndef CS_TRANSPORT_P2P_SENDRECV_H
#define CS_TRANSPORT_P2P_SENDRECV_H

#include "transport/p2p/control.h"
#include "transport/topo/team.h"
#include "transport/wait.h"

/* Sends to one member and receives from another, either of which may be -1. Returns the bytes received, which
 * `in` must hold, or -1 where the watchdog gave up. */
int64_t cs_control_sendrecv(const cs_team *team, cs_subject subject, int to, const void *out, size_t bytes,
                            int from, void *in, cs_watchdog *watchdog);

#endif
