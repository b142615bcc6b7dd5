/* What the trace is told about a call and its communicator. */
#ifndef CS_TRACE_EVENT_H
#define CS_TRACE_EVENT_H

#include "base/kind.h"
#include "datatype/block.h"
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
    int64_t largest;        /* the block size that rules see; see cs_size_stats_for about 0 */
    bool in_place;
    /* For the traffic matrix: what it sent to `block_count` members from `first_peer` on. */
    const cs_block *blocks;
    int first_peer, block_count;
    const cs_file_figures *file; /* or NULL */
    /* cs_ticks(). Until `agreed` the rank checked and waited for the others; from there on it moved data. */
    uint64_t entered, agreed, finished;
    /* Where cs_trace_record counted it, or NULL. A call that differs only in sequence number and times may be
     * recorded with these left in, and then costs no look-up. */
    struct cs_site_stats *site_stats;
    struct cs_size_stats *size_stats;
} cs_event;

#endif
