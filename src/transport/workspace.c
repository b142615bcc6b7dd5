#include "transport/workspace.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/address_space.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
cs_workspace *cs_idle_workspaces;

static cs_workspace *create(void)
{
    cs_workspace *workspace = aligned_alloc(alignof(cs_workspace), sizeof *workspace);
    if (!workspace)
        return NULL;
    memset(workspace, 0, offsetof(cs_workspace, bounce));
    if (cs_world.node_size > 1)
        workspace->ring = cs_segment_take(sizeof(cs_ring));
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
    /* One without a ring goes last, so that it is used only while the others are busy. */
    cs_workspace **link = &cs_idle_workspaces;
    while (!workspace->ring && *link && (*link)->ring)
        link = &(*link)->next;
    workspace->next = *link;
    *link = workspace;
    pthread_mutex_unlock(&lock);
}

static void release(cs_buffer *buffer)
{
    if (buffer->start)
        munmap(buffer->start, (size_t)buffer->bytes);
    *buffer = (cs_buffer){0};
}

void cs_workspaces_stop(void)
{
    while (cs_idle_workspaces) {
        cs_workspace *workspace = cs_idle_workspaces;
        cs_idle_workspaces = workspace->next;
        release(&workspace->memos);
        for (int room = 0; room < CS_WORKSPACE_ROOMS; room++)
            release(&workspace->rooms[room]);
        release(&workspace->staging);
        release(&workspace->folding);
        release(&workspace->lone_ring);
        free(workspace);
    }
}

bool cs_buffer_grow(cs_buffer *buffer, int64_t bytes)
{
    /* The last of what `ulimit -v` leaves is for the program and the library, which cannot do without. */
    if (bytes >= CS_MIB && bytes > cs_address_space_left() / 8)
        return false;
    void *start = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return false;
    release(buffer);
    *buffer = (cs_buffer){start, bytes};
    return true;
}

cs_ring *cs_workspace_cut_ring(cs_workspace *workspace, cs_cut cut)
{
    cs_ring *ring = cs_segment_at(workspace->ring);
    if (cut.bytes != workspace->cut.bytes || cut.slots != workspace->cut.slots)
        for (int slot = 0; slot < workspace->cut.slots; slot++)
            cs_ring_await(ring, slot, 0);
    workspace->cut = cut;
    return ring;
}

cs_ring *cs_workspace_drain_ring(cs_workspace *workspace, int heads)
{
    cs_ring *ring = cs_workspace_cut_ring(workspace, (cs_cut){0});
    workspace->cut.slots = heads;
    return ring;
}
