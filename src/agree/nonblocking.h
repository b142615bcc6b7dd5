/* The agreement of a nonblocking call. Once all members have started it, it ends on each with no further call
 * of collshim's on the others, who may sit in any MPI call. So nobody forwards: each member sends its header
 * to all others. On a large intracommunicator the library's MPI_Iallreduce adds them instead.
 */
#ifndef CS_AGREE_NONBLOCKING_H
#define CS_AGREE_NONBLOCKING_H

#include "agree/notification.h"

typedef struct cs_iagreement cs_iagreement;

/* At the start and the end of the job. */
void cs_iagreements_start(void);
void cs_iagreements_stop(void);

/* Announces the call too, as cs_notify_call does. `comm` is the program's, or null for a file. It does not
 * let the library progress. Never NULL. */
cs_iagreement *cs_iagreement_post(cs_channel *channel, MPI_Comm comm, cs_kind kind, cs_place place,
                                  const cs_iheader *own);

/* The sum; or NULL until it has ended, which takes polls and cs_notifications_read. Without `may_test` it
 * leaves a reduction of the library's alone, since each test of one lets the library progress. */
const cs_iheader *cs_iagreement_test(cs_iagreement *agreement, bool may_test);

/* At any time. */
void cs_iagreement_free(cs_iagreement *agreement);

/* Frees what is left of those that were freed before they ended, as far as they have ended since. */
void cs_iagreements_sweep(void);

/* Whether such a one is still under way in the library, and so holds the channel's communicator. */
bool cs_iagreements_hold(const cs_channel *channel);

#endif
