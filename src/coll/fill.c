#include "coll/fill.h"

#include "base/clock.h"

static cs_filling start(cs_workspace *workspace, char *to, int64_t bytes)
{
    const cs_habit *habit = &workspace->habit;
    return (cs_filling){workspace, to, cs_habit_streams(habit) ? workspace->bounce : to, bytes,
                        cs_habit_is_timed(habit) ? cs_ticks() : 0};
}

static void learn(const cs_filling *filling)
{
    const uint64_t ticks = filling->started ? cs_ticks() - filling->started : 0;
    cs_habit_learn(&filling->workspace->habit, ((double)ticks + 1) / (double)filling->bytes);
}

cs_filling cs_filling_begin(cs_workspace *workspace, char *to, int64_t bytes)
{
    return bytes < CS_LONG_FILL ? (cs_filling){.room = to} : start(workspace, to, bytes);
}

void cs_filling_end(const cs_filling *filling)
{
    if (!filling->workspace)
        return;
    if (filling->room != filling->to)
        cs_copy_past_cache(filling->to, filling->room, filling->bytes);
    learn(filling);
}

void cs_fill_long(cs_workspace *workspace, const cs_block *block, int64_t offset, int64_t bytes, char *to)
{
    if (cs_block_is_dense(block)) {
        const cs_filling filling = start(workspace, to, bytes);
        (cs_habit_streams(&workspace->habit) ? cs_copy_past_cache
                                             : cs_copy_bulk)(to, cs_block_at(block, offset), bytes);
        learn(&filling);
        return;
    }
    for (int64_t done = 0; done < bytes; done += CS_BOUNCE_BYTES) {
        const int64_t some = cs_min(CS_BOUNCE_BYTES, bytes - done);
        const cs_filling filling = cs_filling_begin(workspace, to + done, some);
        cs_pack_scattered(block, offset + done, some, filling.room);
        cs_filling_end(&filling);
    }
}
