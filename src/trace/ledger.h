/* Ledgers: this rank's calls on each communicator, and its row of the traffic matrix. The caller serialises.
 */
#ifndef CS_TRACE_LEDGER_H
#define CS_TRACE_LEDGER_H

#include "trace/count.h"
#include "trace/trace.h"

enum { CS_MAX_MATRIX_SIDE = 64, CS_MAX_CLOSED_LEDGERS = 1024, CS_NAME_ROOM = 256 };

struct cs_ledger {
    uint64_t id; /* of several that are folded into one, the lowest */
    cs_count calls;
    int64_t sent;
    int size, member;
    int group_size;    /* members to a row or column of the matrix */
    bool is_announced; /* the event file knows it by its present name */
    bool is_file;
    int first_group, nodes;
    int64_t handles;
    uint64_t members;  /* a hash of who they are */
    uint64_t likeness; /* once closed: a hash of members and name */
    cs_ledger *previous, *next;
    char name[CS_NAME_ROOM];
    int world_ranks[CS_MAX_MATRIX_SIDE]; /* of each group's first member */
    int64_t row[CS_MAX_MATRIX_SIDE];
};

/* What trace.h's functions of like names do, less the lock. */
cs_ledger *cs_ledgers_open(const cs_ledger_heading *heading);
void cs_ledgers_rename(cs_ledger *ledger, const char *name);
void cs_ledgers_close(cs_ledger *ledger);

/* The part of cs_ledger_enter for a matrix by groups. */
void cs_ledger_enter_groups(cs_ledger *ledger, const cs_event *event);

/* Counts a call and its bytes. */
static inline void cs_ledger_enter(cs_ledger *ledger, const cs_event *event)
{
    ledger->sent += event->sent;
    cs_count_call(&ledger->calls, ledger->member == 0);
    if (ledger->group_size > 1) {
        cs_ledger_enter_groups(ledger, event);
        return;
    }
    for (int index = 0; index < event->block_count; index++)
        ledger->row[event->first_peer + index] += event->blocks[index].bytes;
}

/* {"id", "name", "size", "nodes"}, "first_group" for an intercommunicator, and "file" for a file. */
json_t *cs_ledger_heading_json(const cs_ledger *ledger);

/* The "communicators" of this rank's totals (see totals.h). */
json_t *cs_ledgers_json(void);

#endif
