#include "transport/topo/world.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/real.h"

cs_world_state cs_world;

/* On `self`, the trace sends with tag 0. */
enum { UNUSED_TAG = 1 };

bool cs_world_await(MPI_Request *request, double deadline)
{
    for (int done = 0; cs_real.Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done; sched_yield())
        if (cs_seconds() > deadline)
            return false;
    return true;
}

bool cs_world_contact(MPI_Comm all, MPI_Comm self, double seconds)
{
    cs_world.leaders = MPI_COMM_NULL;
    PMPI_Comm_rank(all, &cs_world.rank);
    PMPI_Comm_size(all, &cs_world.size);

    /* A blocking collective would match the first one of a rank that runs without collshim. */
    MPI_Request request;
    cs_real.Comm_idup(all, &cs_world.comm, &request);
    if (!cs_world_await(&request, cs_seconds() + seconds))
        return false;
    cs_real.Comm_set_errhandler(cs_world.comm, MPI_ERRORS_ARE_FATAL);
    cs_real.Comm_dup(self, &cs_world.self);
    cs_real.Comm_set_errhandler(cs_world.self, MPI_ERRORS_RETURN);
    cs_real.Irecv(NULL, 0, MPI_BYTE, 0, UNUSED_TAG, cs_world.self, &cs_world.standing_receive);
    return true;
}

static bool outnumber_processors(MPI_Comm machine, int ranks)
{
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    cs_real.Allreduce(MPI_IN_PLACE, &allowed, sizeof allowed, MPI_BYTE, MPI_BOR, machine);
    return ranks > CPU_COUNT(&allowed);
}

bool cs_library_is_told_to_yield(void)
{
#ifdef OPEN_MPI
    const char *value = getenv("OMPI_MCA_mpi_yield_when_idle");
    return value && *value && strchr("123456789tye", *value);
#else
    return false;
#endif
}

/* Nodes are numbered in the order of their lowest world ranks. */
static void number_nodes(void)
{
    int leader = cs_world.rank;
    cs_real.Bcast(&leader, 1, MPI_INT, 0, cs_world.node_comm);
    cs_real.Allgather(&leader, 1, MPI_INT, cs_world.node_of, 1, MPI_INT, cs_world.comm);
    cs_world.nodes = 0;
    for (int rank = 0; rank < cs_world.size; rank++) {
        leader = cs_world.node_of[rank];
        cs_world.node_of[rank] = leader == rank ? cs_world.nodes++ : cs_world.node_of[leader];
    }
    cs_world.node = cs_world.node_of[cs_world.rank];
}

bool cs_world_survey(int pretend_nodes, bool round_robin)
{
    cs_world.node_of = malloc((size_t)cs_world.size * sizeof *cs_world.node_of);
    if (!cs_world.node_of)
        return false;
    MPI_Comm machine;
    int rank, size;
    cs_real.Comm_split_type(cs_world.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    PMPI_Comm_rank(machine, &rank);
    PMPI_Comm_size(machine, &size);
    cs_world.oversubscribed = outnumber_processors(machine, size) || cs_library_is_told_to_yield();

    cs_world.core_cache_bytes = cs_max(0, sysconf(_SC_LEVEL2_CACHE_SIZE));
    cs_real.Allreduce(MPI_IN_PLACE, &cs_world.core_cache_bytes, 1, MPI_INT64_T, MPI_MIN, machine);

    cs_world.node_comm = machine;
    if (pretend_nodes > 1) {
        int part = round_robin ? rank % pretend_nodes : (int)((int64_t)rank * pretend_nodes / size);
        cs_real.Comm_split(machine, part, 0, &cs_world.node_comm);
        cs_real.Comm_free(&machine);
    }
    PMPI_Comm_rank(cs_world.node_comm, &cs_world.node_rank);
    PMPI_Comm_size(cs_world.node_comm, &cs_world.node_size);
    number_nodes();
    if (cs_world.nodes > 1)
        cs_real.Comm_split(cs_world.comm, cs_world.node_rank ? MPI_UNDEFINED : 0, 0, &cs_world.leaders);
    return true;
}

/* An exchange that a wrong program broke off leaves messages, and MPICH 5 ends a job that frees their
 * communicator. Open MPI's single copy writes past a receive that is too short, so each gets its length. */
static void discard_messages(MPI_Comm comm)
{
    cs_real.Comm_set_errhandler(comm, MPI_ERRORS_RETURN); /* without memory, one is cut to nothing */
    MPI_Status status;
    int found, bytes;
    while (cs_real.Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &found, &status) == MPI_SUCCESS && found) {
        PMPI_Get_count(&status, MPI_BYTE, &bytes);
        void *buffer = bytes > 0 ? malloc((size_t)bytes) : NULL;
        cs_real.Recv(buffer, buffer ? bytes : 0, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, comm,
                     MPI_STATUS_IGNORE);
        free(buffer);
    }
}

void cs_world_stop(void)
{
    discard_messages(cs_world.comm);
    cs_real.Cancel(&cs_world.standing_receive);
    cs_real.Wait(&cs_world.standing_receive, MPI_STATUS_IGNORE);
    if (cs_world.leaders != MPI_COMM_NULL)
        cs_real.Comm_free(&cs_world.leaders);
    cs_real.Comm_free(&cs_world.self);
    cs_real.Comm_free(&cs_world.comm);
    free(cs_world.node_of);
    cs_world.node_of = NULL;
}
