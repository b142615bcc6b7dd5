/* The job as collshim sees it: its private communicators, and who is on which node. */
#ifndef CS_TRANSPORT_TOPO_WORLD_H
#define CS_TRANSPORT_TOPO_WORLD_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/threads.h"

typedef struct {
    MPI_Comm comm; /* the private duplicate of MPI_COMM_WORLD, which carries all of collshim's messages */
    MPI_Comm self; /* a private duplicate of MPI_COMM_SELF that returns errors */
    MPI_Comm node_comm; /* the ranks of this node, real or pretended; only while the job starts */
    MPI_Comm leaders;   /* the first rank of each node, where there are several; else MPI_COMM_NULL */
    MPI_Request standing_receive; /* on `self`; nothing matches it */
    int rank, size;
    int node, nodes;
    int node_rank, node_size;
    int *node_of;             /* by world rank */
    int64_t core_cache_bytes; /* the smallest L2 cache on the node, or 0 where a rank cannot tell */
    bool oversubscribed;      /* ranks outnumber their processors, or the library is told to yield */
} cs_world_state;

extern cs_world_state cs_world;

/* Makes the private communicators, from those of all processes and of this one. False where a rank has not
 * joined after `seconds`, as one that runs without collshim never does. */
bool cs_world_contact(MPI_Comm all, MPI_Comm self, double seconds);

/* Completes a request that such a rank would hold up. False at `deadline`, in cs_seconds(). */
bool cs_world_await(MPI_Request *request, double deadline);

/* Collective. Finds the nodes, and splits each real one into `pretend_nodes`. False without memory, and then
 * it has not communicated. */
bool cs_world_survey(int pretend_nodes, bool round_robin);

void cs_world_stop(void);

/* That is how users say that other jobs share the processors. Open MPI's launcher passes `--mca` on in the
 * environment too. */
bool cs_library_is_told_to_yield(void);

#endif
