/* The test of a request of collshim's own. */
#ifndef CS_TRANSPORT_P2P_REQUEST_H
#define CS_TRANSPORT_P2P_REQUEST_H

#include <stdbool.h>

#include "base/real.h"

/* As MPI_Test, but the library progresses only where the request is not complete. A turn of its progress
 * engine takes a step for each outstanding collective, and MPICH's MPI_Test always makes one. */
static inline bool cs_request_test(MPI_Request *request)
{
    int done;
    cs_real.Request_get_status(*request, &done, MPI_STATUS_IGNORE);
    if (done)
        cs_real.Wait(request, MPI_STATUS_IGNORE);
    return done;
}

#endif
