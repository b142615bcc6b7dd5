/* The sum of a nonblocking call's headers over a channel's members. Once all have started it, it ends on each
 * with no further code of collshim's on the others, who may sit in any MPI call.
 *
 * Each member mails its term to all others. On a large intracommunicator that would be too many letters, and
 * the library's MPI_Iallreduce adds them instead.
 */
#ifndef CS_TRANSPORT_SUM_H
#define CS_TRANSPORT_SUM_H

#include "transport/notification.h"

typedef struct cs_sum cs_sum;

/* Announces the call too, as cs_notify_call does. `comm` is the program's, or null for a file. It does not
 * let the library progress. Never NULL. */
cs_sum *cs_sum_start(cs_channel *channel, MPI_Comm comm, cs_kind kind, cs_place place, const cs_addend *own);

/* NULL until it has ended, which takes polls of the mail and readings of the notes. Without `may_test` it
 * leaves a reduction of the library's alone, since each test of one lets the library progress. */
const cs_addend *cs_sum_total(cs_sum *sum, bool may_test);

/* At any time. */
void cs_sum_free(cs_sum *sum);

/* Frees what is left of sums that were freed before they ended, as far as they have ended since. */
void cs_sums_sweep(void);

/* Whether such a sum is still under way in the library, and so holds the channel's communicator. */
bool cs_sums_hold(const cs_channel *channel);

#endif
