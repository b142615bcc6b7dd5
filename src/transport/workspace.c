#include "transport/workspace.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "base/address_space.h"
#include "base/mapping.h"
#include "base/memory.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
cs_workspace *cs_idle_workspaces;

static cs_workspace *create(void)
{
    cs_workspace *workspace = aligned_alloc(alignof(cs_workspace), sizeof *workspace);
    if (!workspace)
        return NULL;
    memset(workspace, 0, offsetof(cs_workspace, bounce));
    workspace->usable_entries = CS_CALL_CACHE_ENTRIES / (cs_address_space_left() == CS_UNLIMITED ? 1 : 4);
    if (cs_world.node_size > 1)
        workspace->fifo = cs_segment_take(sizeof(cs_fifo));
    return workspace;
}

cs_workspace *cs_workspace_lease_any(void)
{
    pthread_mutex_lock(&lock);
    cs_workspace *workspace = cs_idle_workspaces;
    if (workspace)
        cs_idle_workspaces = workspace->next;
    pthread_mutex_unlock(&lock);
    return workspace ? workspace : create();
}

void cs_workspace_return_any(cs_workspace *workspace)
{
    pthread_mutex_lock(&lock);
    /* One without a FIFO goes last, so that it is used only while the others are busy. */
    if (workspace->fifo)
        LL_PREPEND(cs_idle_workspaces, workspace);
    else
        LL_APPEND(cs_idle_workspaces, workspace);
    pthread_mutex_unlock(&lock);
}

static void release(cs_buffer *buffer)
{
    if (buffer->start)
        cs_unmap_guarded(buffer->start, buffer->bytes);
    *buffer = (cs_buffer){0};
}

void cs_workspaces_stop(void)
{
    while (cs_idle_workspaces) {
        cs_workspace *workspace = cs_idle_workspaces;
        cs_idle_workspaces = workspace->next;
        release(&workspace->call_cache);
        for (int entry = 0; entry < CS_CALL_CACHE_ENTRIES; entry++)
            release(&workspace->block_lists[entry]);
        release(&workspace->listed_blocks);
        release(&workspace->staging);
        release(&workspace->scratch);
        release(&workspace->operands);
        release(&workspace->private_fifo);
        free(workspace);
    }
}

bool cs_buffer_grow(cs_buffer *buffer, int64_t bytes)
{
    /* The last of what `ulimit -v` leaves is for the program and the library, which cannot do without. */
    if (bytes >= CS_MIB && bytes > cs_address_space_left() / 8)
        return false;
    void *start = cs_map_guarded(bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (!start)
        return false;
    release(buffer);
    *buffer = (cs_buffer){start, bytes};
    return true;
}

void cs_workspace_abandon_messages(cs_workspace *workspace)
{
    const int64_t bytes = workspace->staging.bytes;
    workspace->staging = (cs_buffer){0};
    while (!cs_buffer_reserve(&workspace->staging, bytes))
        cs_await_memory();
}

cs_fifo *cs_workspace_fifo(cs_workspace *workspace, cs_geometry geometry)
{
    cs_fifo *fifo = cs_segment_at(workspace->fifo);
    if (geometry.bytes != workspace->geometry.bytes || geometry.slots != workspace->geometry.slots)
        for (int slot = 0; slot < workspace->geometry.slots; slot++)
            cs_fifo_wait(fifo, slot, 0);
    workspace->geometry = geometry;
    return fifo;
}

cs_fifo *cs_workspace_drain_fifo(cs_workspace *workspace, int heads)
{
    cs_fifo *fifo = cs_workspace_fifo(workspace, (cs_geometry){0});
    workspace->geometry.slots = heads;
    return fifo;
}
