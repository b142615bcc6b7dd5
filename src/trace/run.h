/* A run: its directory, its messages, its findings on disk and its summary. */
#ifndef CS_TRACE_RUN_H
#define CS_TRACE_RUN_H

#include <mpi.h>

#include "base/text.h"
#include "config/config.h"

/* cs_run_finish sends messages with this tag. No other receive on `present` may match it. */
enum { CS_RUN_TAG = 0 };

/* Collective over the private duplicate of the world. `node` numbers this rank's node, from 0, among `nodes`.
 * Rank 0 reads COLLSHIM_OUTPUT and COLLSHIM_LABEL and makes the directory; where it cannot, it warns, and the
 * run goes on without files. `config` outlives the run. `threaded`: MPI_THREAD_MULTIPLE is in force. */
void cs_run_start(MPI_Comm world, const cs_config *config, int node, int nodes, bool threaded);

/* "collshim: note: ..." in the run's log and, with `log: all`, on stderr. Control characters are escaped. */
void cs_run_note(const char *format, ...) CS_PRINTF(1, 2);

/* Has the run end with one note, for all ranks, that a datatype could not be decoded. */
void cs_run_undecoded_type(void);

/* A finding that this rank has reported. It lives as long as the process. */
typedef struct cs_filed cs_filed;

/* Files a finding, which is on disk on return, and prints `text` in one write where `log` allows. `finding`
 * is borrowed, and gains "format", "version", "text" and "count". A `key` that this rank has filed before is
 * only counted. NULL without memory; the text is printed even so. */
cs_filed *cs_run_file(uint64_t key, cs_severity severity, json_t *finding, const char *text);

/* Counts one more occurrence. Cheap. */
void cs_run_repeat(cs_filed *filed);

/* Collective over `present`, a private intracommunicator: the world's duplicate at MPI_Finalize, or the ranks
 * that are at hand when the job is aborted, down to one. Completes their traces; its rank 0 writes
 * summary.json and the closing line. Returns the number of errors that those ranks filed, once all is on
 * disk. Other threads may still record while it runs; a second call in a process does nothing. */
int64_t cs_run_finish(MPI_Comm present, bool aborted);

#endif
