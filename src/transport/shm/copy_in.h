/* Packing into shared memory, for another rank to read. */
#ifndef CS_TRANSPORT_SHM_COPY_IN_H
#define CS_TRANSPORT_SHM_COPY_IN_H

#include "datatype/block.h"
#include "transport/workspace.h"

/* A shorter copy is over before a store around the cache has landed. */
enum { CS_LONG_COPY = 6 * CS_KIB };

typedef struct {
    cs_workspace *workspace; /* NULL for a short one */
    char *to;
    char *buffer; /* where the caller puts the data */
    int64_t bytes;
    uint64_t started; /* cs_ticks(), or 0 where it is not timed */
} cs_store;

/* Around the making of at most CS_BOUNCE_BYTES that are meant for `to`. */
cs_store cs_store_begin(cs_workspace *workspace, char *to, int64_t bytes);
void cs_store_end(const cs_store *store);

void cs_copy_in_long(cs_workspace *workspace, const cs_block *block, int64_t offset, int64_t bytes, char *to);

/* cs_pack, in the workspace's store policy. */
static inline void cs_copy_in(cs_workspace *workspace, const cs_block *block, int64_t offset, int64_t bytes,
                              char *to)
{
    if (bytes < CS_LONG_COPY)
        cs_pack(block, offset, bytes, to);
    else
        cs_copy_in_long(workspace, block, offset, bytes, to);
}

#endif
