/* The calls that show whether a message has arrived. The library's own collectives take in what was sent
 * before them, and programs count on that: MPI_Send, MPI_Barrier, and then MPI_Iprobe until it fails.
 * collshim's seldom enter the library, so these calls make up for it. */
#include "intercept/export.h"
#include "transport/p2p/control.h"

/* A turn of the library's progress engine takes in some tens of messages. */
enum { TURNS = 8 };

/* A probe that fails has taken a turn. */
#define PROBE(call, flag)                                                             \
    int result = cs_real.call;                                                        \
    if (result == MPI_SUCCESS && !*(flag) && cs_progress_is_owed) {                   \
        for (int turn = 0; turn < TURNS && result == MPI_SUCCESS && !*(flag); turn++) \
            result = cs_real.call;                                                    \
        cs_progress_is_owed = *(flag);                                                \
    }                                                                                 \
    return result

CS_ENTRY(Iprobe)(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    PROBE(Iprobe(source, tag, comm, flag, status), flag);
}

CS_ENTRY(Improbe)(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status)
{
    PROBE(Improbe(source, tag, comm, flag, message, status), flag);
}

/* A receive whose message has come cannot be cancelled. */
CS_ENTRY(Cancel)(MPI_Request *request)
{
    for (int turn = 0; turn < TURNS && cs_progress_is_owed; turn++)
        cs_control_poll();
    cs_progress_is_owed = false;
    return cs_real.Cancel(request);
}
