/* Memos. Programs repeat their calls, so a workspace keeps the descriptions of recent ones. A call whose
 * arguments are the same in every value takes over the description, and all that followed from it, in place
 * of making its own.
 */
#ifndef CS_CORE_MEMO_H
#define CS_CORE_MEMO_H

#include "core/select.h"

typedef struct {
    cs_call call;
    cs_selection_memo selection;
    /* What the description was made from. */
    uint64_t channel; /* 0: it may not be taken over */
    const cs_contact *contacts;
    uint64_t types_freed;
    cs_arguments arguments; /* its arrays are copies, or NULL where they were not read */
    const char *unchecked;
} cs_memo;

/* The memo that a call with these arguments would have left, with `workspace` and `room` set. NULL without
 * memory. */
cs_memo *cs_memo_for(cs_workspace *workspace, const cs_channel *channel, const cs_arguments *arguments);

/* Whether memo->call, in which only the members above the description are new, is described already. */
bool cs_memo_recall(cs_memo *memo);

/* Before memo->call is described anew. */
static inline void cs_memo_forget(cs_memo *memo)
{
    memo->channel = 0;
    memo->types_freed = cs_types_freed;
    memo->selection.largest = -1;
}

/* Once memo->call is described and prepared. */
void cs_memo_keep(cs_memo *memo);

#endif
