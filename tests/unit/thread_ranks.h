/* Threads that act as the ranks of one node. ThreadSanitizer sees one process only, and so here sees both
 * ends of every mailbox and FIFO.
 *
 * They call collshim's own entry points in a job of one rank. Each has a duplicate of MPI_COMM_SELF, which
 * collshim is told has all the threads as members. The MPI library could give none of their results.
 */
#ifndef TESTS_UNIT_THREAD_RANKS_H
#define TESTS_UNIT_THREAD_RANKS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* that of support.h serves threads too */

#include "support/support.h"
#include "trace/trace.h"

/* In the tree, rank 1 then has three children. */
enum { TREE_RANKS = 12 };

/* A cmocka group's setup and teardown. */
int start_thread_ranks(void **state);
int stop_thread_ranks(void **state);

/* Runs `program` on up to TREE_RANKS threads, and fails unless `algorithm` moved the data of all its calls.
 */
void run_ranks(int ranks, const char *algorithm, void (*program)(void));

/* Collective: a new communicator of all the threads, with its mailboxes. */
MPI_Comm join_ranks(void);

/* What this rank's last collective file access came to. */
extern _Thread_local cs_file_figures last_access;

#endif
