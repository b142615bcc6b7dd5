/* Memos. Programs repeat their calls, so a workspace keeps the descriptions of recent ones. A call whose
 * arguments are the same in every value takes over the description, and all that followed from it, in place
 * of making its own.
 */
#ifndef CS_CORE_MEMO_H
#define CS_CORE_MEMO_H

#include "base/hash.h"
#include "core/select.h"

typedef struct {
    cs_call call;
    cs_selection_memo selection;
    cs_event event;  /* of the last call; without a choice where there is none */
    int64_t largest; /* and what that call agreed on */
    uint32_t flags;
    /* What the description was made from. */
    uint64_t channel; /* 0: it may not be taken over */
    const cs_contact *contacts;
    uint64_t types_freed;
    cs_arguments arguments; /* its arrays are copies, or NULL where they were not read */
    const char *unchecked;
} cs_memo;

/* A larger communicator's calls share one room, so that memory stays in proportion. */
enum { CS_MEMO_MEMBERS = 1024 };

/* The memo that a call with these arguments would have left, with `workspace` and `room` set. NULL without
 * memory. */
static inline cs_memo *cs_memo_for(cs_workspace *workspace, const cs_channel *channel,
                                   const cs_arguments *arguments)
{
    if (!cs_buffer_reserve(&workspace->memos, CS_WORKSPACE_ROOMS * sizeof(cs_memo)))
        return NULL;
    const uint64_t key = (uintptr_t)arguments->send.buffer + 3 * (uintptr_t)arguments->receive.buffer +
                         (uintptr_t)arguments->caller + channel->id + arguments->kind;
    const uint64_t spread = (key * CS_GOLDEN >> 32) + (unsigned)arguments->root;
    const uint64_t index = channel->team->size > CS_MEMO_MEMBERS ? 0 : spread % CS_WORKSPACE_ROOMS;
    cs_memo *memo = (cs_memo *)workspace->memos.start + index;
    memo->call.workspace = workspace;
    memo->call.room = &workspace->rooms[index];
    return memo;
}

/* Makes a memo of any content one without a workspace. */
static inline cs_memo *cs_memo_blank(cs_memo *memo)
{
    memo->channel = 0;
    memo->selection.choice = NULL;
    memo->call.workspace = NULL;
    memo->call.room = NULL;
    return memo;
}

/* Whether memo->call, in which only the members above the description are new, is described already. */
bool cs_memo_recall(cs_memo *memo);

/* Before memo->call is described anew. */
static inline void cs_memo_forget(cs_memo *memo)
{
    memo->channel = 0;
    memo->types_freed = cs_types_freed;
    memo->selection.largest = -1;
    memo->event.choice = NULL;
}

/* Once memo->call is described and prepared. */
void cs_memo_keep(cs_memo *memo);

#endif
