#include "transport/shm/copy_in.h"

#include "base/clock.h"

static cs_store start(cs_workspace *workspace, char *to, int64_t bytes)
{
    const cs_store_policy *policy = &workspace->policy;
    return (cs_store){workspace, to, cs_store_policy_streams(policy) ? workspace->bounce : to, bytes,
                      cs_store_policy_is_timed(policy) ? cs_ticks() : 0};
}

static void learn(const cs_store *store)
{
    const uint64_t ticks = store->started ? cs_ticks() - store->started : 0;
    cs_store_policy_learn(&store->workspace->policy, ((double)ticks + 1) / (double)store->bytes);
}

cs_store cs_store_begin(cs_workspace *workspace, char *to, int64_t bytes)
{
    return bytes < CS_LONG_COPY ? (cs_store){.buffer = to} : start(workspace, to, bytes);
}

void cs_store_end(const cs_store *store)
{
    if (!store->workspace)
        return;
    if (store->buffer != store->to)
        cs_copy_past_cache(store->to, store->buffer, store->bytes);
    learn(store);
}

void cs_copy_in_long(cs_workspace *workspace, const cs_block *block, int64_t offset, int64_t bytes, char *to)
{
    if (cs_block_is_dense(block)) {
        const cs_store store = start(workspace, to, bytes);
        (cs_store_policy_streams(&workspace->policy) ? cs_copy_past_cache
                                                     : cs_copy_bulk)(to, cs_block_at(block, offset), bytes);
        learn(&store);
        return;
    }
    for (int64_t done = 0; done < bytes; done += CS_BOUNCE_BYTES) {
        const int64_t some = cs_min(CS_BOUNCE_BYTES, bytes - done);
        const cs_store store = cs_store_begin(workspace, to + done, some);
        cs_pack_scattered(block, offset + done, some, store.buffer);
        cs_store_end(&store);
    }
}
