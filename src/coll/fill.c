#include "coll/fill.h"

#include "base/clock.h"

static void stream(cs_workspace *workspace, const cs_block *block, int64_t offset, int64_t bytes, char *to)
{
    if (cs_block_is_dense(block)) {
        cs_copy_past_cache(to, cs_block_at(block, offset), bytes);
        return;
    }
    for (int64_t done = 0; done < bytes; done += CS_BOUNCE_BYTES) {
        const int64_t some = cs_min(CS_BOUNCE_BYTES, bytes - done);
        cs_pack_scattered(block, offset + done, some, workspace->bounce);
        cs_copy_past_cache(to + done, workspace->bounce, some);
    }
}

void cs_fill_long(cs_workspace *workspace, const cs_block *block, int64_t offset, int64_t bytes, char *to)
{
    cs_habit *habit = &workspace->habit;
    const bool is_timed = cs_habit_is_timed(habit);
    const uint64_t start = is_timed ? cs_ticks() : 0;
    if (cs_habit_streams(habit))
        stream(workspace, block, offset, bytes, to);
    else
        cs_pack(block, offset, bytes, to);
    cs_habit_learn(habit, is_timed ? (double)(cs_ticks() - start + 1) / (double)bytes : 0);
}
