/* Recording calls: events, totals per call site and traffic per communicator. All of it is thread-safe. */
#ifndef CS_TRACE_TRACE_H
#define CS_TRACE_TRACE_H

#include "base/kind.h"
#include "config/config.h"
#include "datatype/block.h"
#include "trace/count.h"
#include "trace/site.h"

/* What the trace keeps of one communicator. It outlives the handle, within a bound on memory. */
typedef struct cs_comm_stats cs_comm_stats;

typedef struct {
    uint64_t id;      /* the same on all members, and from run to run */
    const char *name; /* copied */
    int size;         /* of both groups, on an intercommunicator */
    int first_group;  /* the members below this index are one group; `size` on an intracommunicator */
    int member;       /* this rank's index */
    int nodes;
    const int *world_ranks; /* by member */
    bool is_file;           /* a file handle, named by its path */
} cs_comm_stats_heading;

/* Opened at the communicator's first recorded call. Never NULL. */
cs_comm_stats *cs_comm_stats_open(const cs_comm_stats_heading *heading);
void cs_comm_stats_rename(cs_comm_stats *comm_stats, const char *name);
void cs_comm_stats_close(cs_comm_stats *comm_stats);

/* Which algorithm ran, and why. It lives as long as the process, so its address identifies it. */
typedef struct cs_choice {
    const char *algorithm; /* a name of the table, "library", or "none" for a call that was stopped */
    const char *why;
} cs_choice;

/* What a rank's access to a file came to. */
typedef struct {
    int64_t pieces, system_calls;
    int64_t start, end; /* bounds of the bytes in the file */
} cs_file_figures;

typedef struct {
    cs_kind kind;
    const cs_site *site;
    cs_comm_stats *comm_stats;
    uint64_t sequence; /* the call's number on its communicator, from 1 */
    const cs_choice *choice;
    bool checked;
    const char *unchecked;  /* static; a check that was given up, such as "overlap", or NULL */
    int64_t sent, received; /* bytes, the rank's own block included */
    int64_t largest;        /* the block size that rules see; 0 keeps the call out of the profiles */
    bool in_place;
    /* For the traffic matrix: what it sent to `block_count` members from `first_peer` on. */
    const cs_block *blocks;
    int first_peer, block_count;
    const cs_file_figures *file; /* or NULL */
    /* cs_ticks(). Until `agreed` the rank checked and waited for the others; from there on it moved data. */
    uint64_t entered, agreed, finished;
    /* Where cs_trace_record counted it, or NULL. A call that differs only in sequence number and times may be
     * recorded with these left in, and then costs no look-up. */
    struct cs_site_stats *tally;
    struct cs_size_stats *profile;
} cs_event;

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
