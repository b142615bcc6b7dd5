/* Recording calls: events, totals per call site and traffic per communicator. All of it is thread-safe. */
#ifndef CS_TRACE_TRACE_H
#define CS_TRACE_TRACE_H

#include "config/config.h"
#include "trace/count.h"
#include "trace/event.h"

/* Opened at the communicator's first recorded call. Never NULL. */
cs_comm_stats *cs_trace_comm_open(const cs_comm_stats_heading *heading);
void cs_trace_comm_rename(cs_comm_stats *comm_stats, const char *name);
void cs_trace_comm_close(cs_comm_stats *comm_stats);

/* Counts the call, at every trace level, and keeps what the level asks for. On the path of every call. */
void cs_trace_record(cs_event *event);

/* While paused, this rank's calls are only counted: they reach no event, site or communicator. */
void cs_trace_pause(bool paused);

/* Part of cs_run_start. */
void cs_trace_start(const cs_config *config, int world_rank, int world_size, int node, bool threaded);

typedef struct {
    cs_count calls, checked;
    int64_t events, dropped_events;
    int64_t unlisted_calls; /* missing from the sites for want of memory */
    json_t *totals;         /* see totals.h; the caller's, and NULL without memory */
} cs_trace_result;

/* Part of cs_run_finish. Completes the event file; later calls reach no file. */
cs_trace_result cs_trace_finish(void);

#endif
