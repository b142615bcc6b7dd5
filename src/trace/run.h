/* A run: its directory, its summary and its closing line. */
#ifndef CS_TRACE_RUN_H
#define CS_TRACE_RUN_H

#include <mpi.h>

#include "config/config.h"
#include "trace/writer.h"

/* Collective over the private duplicate of the world. `node_of` numbers each rank's node, from 0, among
 * `nodes`. Rank 0 reads COLLSHIM_OUTPUT and COLLSHIM_LABEL and makes the directory; where it cannot, it
 * warns, and the run goes on without files. `config` outlives the run. */
void cs_run_start(MPI_Comm world, const cs_config *config, const int *node_of, int nodes);

/* After it: starts the trace's thread, with cs_writer_shared_bytes that the node shares, or NULL. */
void cs_run_start_writer(void *shared, int node_rank, int node_size);

/* World rank 0's, on every rank. */
const char *cs_run_label(void);

/* Has the run end with one note, for all ranks, that a datatype could not be decoded. */
void cs_run_undecoded_type(void);

/* Collective over `present`, a private intracommunicator: the world's duplicate at MPI_Finalize, or the ranks
 * that are at hand when the job is aborted, down to one, for which MPI_COMM_NULL may stand. Completes their
 * traces; its rank 0 writes summary.json and the closing line. Returns the number of errors that those ranks
 * reported, once all is on disk. Other threads may still record while it runs; a second call in a process
 * does nothing. */
int64_t cs_run_finish(MPI_Comm present, bool aborted);

/* Counts a finding that comes after cs_run_finish into the summary on disk. */
void cs_run_add_late_finding(bool is_error, bool aborts);

#endif
