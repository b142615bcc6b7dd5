/* The node's shared memory: one anonymous file that all its ranks map, with a common part and a share for
 * each.
 *
 * It is a memfd, so it has no name to leave behind, and takes no space from the MPI library in a small
 * /dev/shm. Pages are reserved before they are handed out: touching them cannot raise SIGBUS.
 */
#ifndef CS_TRANSPORT_SHM_SEGMENT_H
#define CS_TRANSPORT_SHM_SEGMENT_H

#include <stdint.h>

/* A place in the segment, in pages from its start, valid on all ranks of the node. 0 is no place. */
typedef uint32_t cs_shm_offset;

enum { CS_SHM_PAGE_BYTES = 4096 };

extern char *cs_segment;

/* Collective over the node. Each rank may take up to `cap`, or less where address space is short. Returns the
 * zeroed common part, or NULL on all of the node's ranks, with the cause in *obstacle where there is one to
 * tell. */
void *cs_segment_start(int64_t common_bytes, int64_t cap, const char **obstacle);
void cs_segment_stop(void);

/* All that this rank may take. */
int64_t cs_segment_share_bytes(void);

/* Zeroed bytes from this rank's share, for good; 0 past the cap, or where the kernel refuses. Thread-safe. */
cs_shm_offset cs_segment_take(int64_t bytes);

static inline void *cs_segment_at(cs_shm_offset offset)
{
    return cs_segment + (int64_t)offset * CS_SHM_PAGE_BYTES;
}

#endif
