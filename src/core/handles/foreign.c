#include "core/handles/foreign.h"

#include <stdlib.h>

#include "base/hash.h"
#include "check/report/alone.h"
#include "coll/table.h"
#include "config/load.h"
#include "core/handles/registry.h"
#include "trace/output.h"

static const char passes[] = "and on those made from it, go to the MPI library unchecked";

static atomic_bool has_sessions;

/* Each kind of call gets one note, however many communicators it makes. */
static bool speaks_for(MPI_Comm comm, cs_kind kind)
{
    static atomic_bool has_spoken[CS_KIND_COUNT];
    const uint64_t key = cs_hash_text(cs_kind_name(kind));
    int rank;
    PMPI_Comm_rank(comm, &rank);
    return rank == 0 && !atomic_exchange(&has_spoken[kind], true) && cs_claim_for_job(key);
}

void cs_foreign_connected(MPI_Comm comm, cs_kind kind)
{
    if (cs_registry_running() && comm != MPI_COMM_NULL && speaks_for(comm, kind))
        cs_output_line(
            CS_LOG_ALL,
            "note: %s made a communicator to processes that may run without collshim: calls on it, %s",
            cs_kind_name(kind), passes);
}

void cs_foreign_look_for_parent(void)
{
    MPI_Comm parent;
    PMPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL && cs_world.rank == 0)
        cs_output_line(CS_LOG_ALL, "note: another job spawned this one: calls on the communicator to it, %s",
                       passes);
}

void cs_foreign_sort_out(MPI_Comm comm, cs_kind kind, bool is_of_world)
{
    if (!cs_registry_running() || comm == MPI_COMM_NULL)
        return;
    if (!cs_team_within_world(comm))
        cs_foreign_connected(comm, kind);
    else if (!cs_registry_add(comm, kind, NULL, is_of_world) && speaks_for(comm, kind))
        cs_output_line(CS_LOG_ALL,
                       "note: %s made a communicator that may belong to an MPI Session: calls on it, %s",
                       cs_kind_name(kind), passes);
}

bool cs_foreign_has_sessions(void)
{
    return has_sessions;
}

#ifdef HAVE_PMPI_SESSION_INIT
/* Under an older library the loader would otherwise refuse collshim before it could say what it is built for.
 */
#pragma weak PMPI_Group_from_session_pset

static bool leads_job(MPI_Session session)
{
    MPI_Group job;
    int rank = MPI_UNDEFINED;
    if (PMPI_Group_from_session_pset(session, "mpi://WORLD", &job) == MPI_SUCCESS) {
        PMPI_Group_rank(job, &rank);
        PMPI_Group_free(&job);
    }
    return rank == 0;
}

/* Before MPI_Init nobody has read the config, and its faults are left for MPI_Init to name. */
static void follow_configured_log(void)
{
    char *error = NULL;
    cs_config *config = cs_config_load(getenv("COLLSHIM_CONFIG"), cs_algorithm_offer, &error);
    cs_output_start(config ? config->log : CS_LOG_ALL, 0);
    cs_config_free(config);
    free(error);
}

/* The program may never call MPI_Init, and then this note is all that it sees of collshim. */
void cs_foreign_session_opened(MPI_Session session)
{
    if (atomic_exchange(&has_sessions, true) || cs_settings || !leads_job(session))
        return;
    follow_configured_log();
    cs_output_line(
        CS_LOG_ALL,
        "note: this program uses MPI Sessions: calls on a session's communicators go to the MPI library "
        "unchecked. Only MPI_Init starts a run.");
}
#endif
