/* How collshim waits: it spins briefly, then keeps the MPI library progressing, and gives way to other ranks.
 */
#ifndef CS_TRANSPORT_WAIT_H
#define CS_TRANSPORT_WAIT_H

#include "transport/topo/world.h"

/* Some microseconds: longer than a peer takes to fill a slot, shorter than the program would notice. */
enum { CS_TIGHT_SPINS = 256, CS_SPINS = 768 };

static inline void cs_prefetch_to_write(const char *address)
{
#if defined(__x86_64__)
    __asm__("prefetchw %0" : : "m"(*address)); /* the builtin gives it only with a -m flag */
#else
    __builtin_prefetch(address, 1);
#endif
}

/* As the thread's last long wait found: it would only spin in the way of another rank. That happens to
 * unbound ranks on a busy machine too. */
extern _Thread_local bool cs_shares_cpu;

static inline bool cs_shares_processor(void)
{
    return cs_world.oversubscribed || cs_shares_cpu;
}

void cs_pause_long(unsigned pauses);

/* One turn of a wait. *pauses starts at 0. True once the wait is no longer a brief spin. */
static inline bool cs_pause(unsigned *pauses)
{
    if (++*pauses < CS_SPINS && !cs_shares_processor()) {
        if (*pauses < CS_TIGHT_SPINS)
            return false;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("yield");
#endif
        return false;
    }
    cs_pause_long(*pauses);
    return true;
}

/* One turn of a wait whose own test already calls the library. */
void cs_pause_between_tests(unsigned *pauses);

#endif
