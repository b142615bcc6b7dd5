/* Foreign communicators, which collshim cannot check. Calls on them pass through, and a note says so.
 *
 * A process of another job may run without collshim, and cannot be asked. A session may begin before
 * MPI_Init, outlive MPI_Finalize and have a thread level of its own.
 */
#ifndef CS_CORE_HANDLES_FOREIGN_H
#define CS_CORE_HANDLES_FOREIGN_H

#include <stdbool.h>

#include "base/kind.h"

/* For a communicator to other processes that `kind` has just made. Local. */
void cs_foreign_connected(MPI_Comm comm, cs_kind kind);

/* Once the job has started: notes whether another job spawned it. */
void cs_foreign_look_for_parent(void);

/* Collective over a new communicator whose members have no parent in common: registers it, or notes why not.
 * `is_of_world` is false where this member may have made it from a session's objects. */
void cs_foreign_sort_out(MPI_Comm comm, cs_kind kind, bool is_of_world);

/* Whether this process has ever opened a session. MPI does not tell which groups belong to one. */
bool cs_foreign_has_sessions(void);

#ifdef HAVE_PMPI_SESSION_INIT
/* Local. */
void cs_foreign_session_opened(MPI_Session session);
#endif

#endif
