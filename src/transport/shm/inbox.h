/* An inbox: a ring in shared memory into which any rank of the node puts small messages for its owner. It
 * serves all communicators, so it needs no setup for any. Nothing here waits. */
#ifndef CS_TRANSPORT_SHM_INBOX_H
#define CS_TRANSPORT_SHM_INBOX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CS_INBOX_MOST_MESSAGE = 1280 };

/* The node's inboxes are listed in this many zeroed bytes that it shares. With NULL there are none. */
int64_t cs_inbox_list_bytes(void);
void cs_inboxes_start(void *shared);
void cs_inboxes_stop(void);

/* The same on all ranks of the node. */
int64_t cs_inbox_bytes(void);

/* False where that rank is on another node, or its inbox is full or not open. Thread-safe. */
bool cs_inbox_put(int world_rank, const void *message, size_t bytes);

/* The rest is for one thread of the owner at a time. The first takes the memory, if the cap allows. */
void cs_inbox_open(void);

/* The oldest message, or NULL. It stays until it is popped, with the size that it was put with. */
const void *cs_inbox_peek(void);
void cs_inbox_pop(size_t bytes);

/* Some steps before a peek, from any thread. */
void cs_inbox_prefetch(void);

#endif
