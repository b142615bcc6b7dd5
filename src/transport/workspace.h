/* A workspace: the memory that one running call needs. Calls lease one, so there are as many as threads call
 * at once. */
#ifndef CS_TRANSPORT_WORKSPACE_H
#define CS_TRANSPORT_WORKSPACE_H

#include <stdbool.h>
#include <stddef.h>

#include "transport/shm/fifo.h"
#include "transport/shm/store_policy.h"

/* Private memory that only grows, aligned to a page. Pages that no call touches cost nothing. */
typedef struct {
    void *start;
    int64_t bytes;
} cs_buffer;

enum { CS_CALL_CACHE_ENTRIES = 64, CS_BOUNCE_BYTES = 64 * CS_KIB };

typedef struct cs_workspace {
    wchar_t call_tags[CS_CALL_CACHE_ENTRIES];     /* of recent calls; of this type for wmemchr */
    uint8_t call_guesses[256];                    /* by a tag's top byte, where it was last found */
    cs_buffer block_lists[CS_CALL_CACHE_ENTRIES]; /* their blocks */
    cs_buffer call_cache;                         /* and their descriptions */
    int64_t usable_entries;                       /* fewer under `ulimit -v`, since each has a mapping */
    uint64_t new_calls;                           /* whose tag was not there */
    cs_buffer listed_blocks;                      /* of the running call's whole flows */
    cs_buffer staging;                            /* packed messages */
    cs_buffer scratch;                            /* partial results of a reduction */
    cs_buffer operands;                           /* those of a one-block reduction, and its subtotals */
    cs_buffer private_fifo;                       /* stands in for the FIFO in a node group of one */
    cs_shm_offset fifo;                           /* 0 where the cap allows none */
    cs_geometry geometry;                         /* how the FIFO was last used */
    bool read_last[CS_FIFO_SLOTS]; /* by slot: this rank did, so it is likely to be in its cache */
    cs_store_policy policy;
    struct cs_workspace *next;
    alignas(CS_CACHE_LINE) char bounce[CS_BOUNCE_BYTES]; /* scattered data on its way around the cache */
} cs_workspace;

/* The two functions below take no lock where only one thread calls at a time. */
extern cs_workspace *cs_idle_workspaces;
cs_workspace *cs_workspace_lease_any(void);
void cs_workspace_return_any(cs_workspace *workspace);

/* NULL without memory. Thread-safe, and may be nested. */
static inline cs_workspace *cs_workspace_lease(void)
{
    if (cs_threaded || !cs_idle_workspaces)
        return cs_workspace_lease_any();
    cs_workspace *workspace = cs_idle_workspaces;
    cs_idle_workspaces = workspace->next;
    return workspace;
}

static inline void cs_workspace_return(cs_workspace *workspace)
{
    if (cs_threaded || cs_idle_workspaces) {
        cs_workspace_return_any(workspace);
        return;
    }
    workspace->next = NULL;
    cs_idle_workspaces = workspace;
}

/* Frees those that are not leased. */
void cs_workspaces_stop(void);

bool cs_buffer_grow(cs_buffer *buffer, int64_t bytes);

/* Makes it hold `bytes`; where it grows it starts from zeros, and where it cannot it stays as it was. */
static inline bool cs_buffer_reserve(cs_buffer *buffer, int64_t bytes)
{
    return bytes <= buffer->bytes || cs_buffer_grow(buffer, bytes);
}

/* Messages lie this far into their first page. The libraries' and the kernel's own buffers begin near the
 * start of one, and on AMD's Zen 3 and 4 `rep movsb` is slow where its destination lies just past its source
 * within a page. */
enum { CS_MESSAGE_OFFSET = CS_KIB };

static inline bool cs_workspace_reserve_messages(cs_workspace *workspace, int64_t bytes)
{
    return cs_buffer_reserve(&workspace->staging, CS_MESSAGE_OFFSET + bytes);
}

static inline void *cs_workspace_messages(const cs_workspace *workspace)
{
    return (char *)workspace->staging.start + CS_MESSAGE_OFFSET;
}

/* After a send from there was given up: leaves that memory to the library, and maps as much again. */
__attribute__((cold)) void cs_workspace_abandon_messages(cs_workspace *workspace);

/* The workspace's FIFO, once the readers of earlier calls have left whatever the new geometry would
 * overwrite. */
cs_fifo *cs_workspace_fifo(cs_workspace *workspace, cs_geometry geometry);

/* The same for a caller that divides the data itself and uses the first `heads`: all readers have left. */
cs_fifo *cs_workspace_drain_fifo(cs_workspace *workspace, int heads);

#endif
