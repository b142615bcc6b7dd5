/* Cross memory attach: the kernel copies from another process of the node straight into this one. */
#ifndef CS_TRANSPORT_SHM_CMA_H
#define CS_TRANSPORT_SHM_CMA_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* How others reach a process. Its id may name a stranger in another PID namespace, so they first look for its
 * secret. */
typedef struct {
    pid_t process;
    uint64_t secret;
    const uint64_t *secret_at;
} cs_cma_endpoint;

cs_cma_endpoint cs_cma_own_endpoint(void);

/* False where the kernel refuses, as it does without the right to trace that process; `to` may then hold a
 * part. */
bool cs_cma_read(const cs_cma_endpoint *owner, char *to, const char *from, int64_t bytes);

#endif
