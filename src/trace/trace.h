/* Recording calls: events, totals per call site and traffic per communicator. All of it is thread-safe. */
#ifndef CS_TRACE_TRACE_H
#define CS_TRACE_TRACE_H

#include "config/config.h"
#include "trace/count.h"
#include "trace/event.h"
#include "trace/switches.h"

/* Opened at the communicator's first recorded call. Never NULL. */
cs_comm_stats *cs_trace_comm_open(const cs_comm_stats_heading *heading);
void cs_trace_comm_rename(cs_comm_stats *comm_stats, const char *name);
void cs_trace_comm_close(cs_comm_stats *comm_stats);

/* Counts the call, at every trace level, and keeps what the level asks for. On the path of every call. */
void cs_trace_record(cs_event *event);

/* A nonblocking call is recorded in two parts, and so is each start of a persistent one. Its start goes to
 * cs_trace_record like a blocking call, with all its bytes, and this gives what its request keeps of that. */
void cs_trace_started(cs_started *started, const cs_event *recorded);

/* The second part, as a Wait of any form finds the request complete. In cs_ticks(): the program entered that
 * Wait, the last rank that this one needs had come, and the data had moved. Where one Wait completes several
 * requests, pass its `entered` for each, in the order in which they complete: no time counts twice. So a Wait
 * may also be recorded in several parts. A request that a Test completes has none. */
void cs_trace_record_wait(const cs_started *started, uint64_t entered, uint64_t agreed, uint64_t finished);

/* Records a switch of `adapt`. Returns as cs_switches_add. */
cs_switch *cs_trace_switch(const cs_switch *made);

/* While paused, this rank's calls are only counted: they reach no event, site or communicator. */
void cs_trace_pause(bool paused);

/* For a session that brings MPI_THREAD_MULTIPLE after the start, once cs_threaded is set. */
void cs_trace_allow_threads(void);

/* Part of cs_run_start. */
void cs_trace_start(const cs_config *config, int world_rank, int world_size, const int *node_of);

typedef struct {
    cs_count calls, checked;
    int64_t events, dropped_events;
    int64_t unlisted_calls; /* missing from the sites for want of memory */
    json_t *totals;         /* see totals.h; the caller's, and NULL without memory */
} cs_trace_result;

/* For the trace's thread, while calls go on. It counts no events. */
cs_trace_result cs_trace_so_far(void);

/* Part of cs_run_finish. Completes the event file; later calls reach no file. */
cs_trace_result cs_trace_finish(void);

#endif
