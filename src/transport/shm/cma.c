#include "transport/shm/cma.h"

#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"

static uint64_t secret;

static void make_secret(void)
{
    secret = cs_mix(cs_ticks(), (uintptr_t)&secret);
}

cs_cma_endpoint cs_cma_own_endpoint(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_secret);
    return (cs_cma_endpoint){getpid(), secret, &secret};
}

/* One system call moves at most 2 GiB. */
static bool read_all(pid_t process, char *to, const char *from, int64_t bytes)
{
    for (int64_t done = 0; done < bytes;) {
        const struct iovec here = {to + done, (size_t)(bytes - done)},
                           there = {(void *)(uintptr_t)(from + done), here.iov_len};
        const ssize_t moved = process_vm_readv(process, &here, 1, &there, 1, 0);
        if (moved <= 0)
            return false;
        done += moved;
    }
    return true;
}

bool cs_cma_read(const cs_cma_endpoint *owner, char *to, const char *from, int64_t bytes)
{
    uint64_t found = 0;
    return read_all(owner->process, (char *)&found, (const char *)owner->secret_at, sizeof found) &&
           found == owner->secret && read_all(owner->process, to, from, bytes);
}
