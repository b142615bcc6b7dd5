/* The files of a case that reads or writes. They are filled and inspected through POSIX, on descriptors
 * that are closed in between, as a program has none of its own.
 *
 * Each side has a file of its own: the kernel caches a file in pages as large as the writes that made it, so
 * on a common one the large writes of one side would slow down the small writes of the other.
 *
 * All of these are collective over the job's communicator. An I/O error removes the files and ends the job
 * with a message.
 */
#ifndef CS_CLI_BENCH_SCRATCH_H
#define CS_CLI_BENCH_SCRATCH_H

#include "cli/bench/workload.h"

/* Creates both files, under new names in `directory`. With `opens`, sets job->files.handles too. */
void cs_scratch_create(cs_bench_job *job, const char *directory, bool opens);

/* Opens a side's file, through that side. */
MPI_File cs_scratch_open(const cs_bench_job *job, int side, int mode);

/* The rank's share of a side's file: stored from the send buffer, and loaded into the receive buffer as far
 * as the file goes. */
void cs_scratch_store(const cs_bench_job *job, int side);
void cs_scratch_load(const cs_bench_job *job, int side);

void cs_scratch_remove(cs_bench_job *job);

/* Not collective: ends the job in that way unless `code`, from an attempt to `what` a file, is MPI_SUCCESS.
 */
void cs_scratch_require(const cs_bench_job *job, const char *what, int code);

#endif
