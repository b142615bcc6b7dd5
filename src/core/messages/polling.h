/* A program that waits by calling MPI_Test or MPI_Iprobe again and again. It may stop whenever it likes, so
 * this is never part of a deadlock. It counts as a wait only while it does nothing between the calls. */
#ifndef CS_CORE_MESSAGES_POLLING_H
#define CS_CORE_MESSAGES_POLLING_H

#include "core/messages/watch.h"

enum { CS_POLLS_PER_SAMPLE = 256 };

/* The thread's calls in a row that have found nothing. */
extern _Thread_local unsigned cs_failed_polls;

__attribute__((cold)) void cs_polling_sample_begin(void);
__attribute__((cold)) void cs_polling_sample_end(const cs_awaited *awaited);

/* Whether the next call has no part in a sample. Then it needs only cs_poll_count. */
static inline bool cs_poll_is_plain(void)
{
    return cs_failed_polls % CS_POLLS_PER_SAMPLE < CS_POLLS_PER_SAMPLE - 2;
}

static inline void cs_poll_count(bool has_found)
{
    cs_failed_polls = has_found ? 0 : cs_failed_polls + 1;
}

/* Before the library's call. */
static inline void cs_poll_begin(void)
{
    if (cs_thread_started_mpi && cs_failed_polls % CS_POLLS_PER_SAMPLE == CS_POLLS_PER_SAMPLE - 1)
        cs_polling_sample_begin();
}

/* After it. True where cs_polling_sample_end is due. */
static inline bool cs_poll_end(bool has_found)
{
    cs_poll_count(has_found);
    return cs_thread_started_mpi && cs_failed_polls % CS_POLLS_PER_SAMPLE == CS_POLLS_PER_SAMPLE - 1;
}

#endif
