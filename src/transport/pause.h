/* How collshim waits: it spins briefly, then keeps the MPI library progressing, and gives way to other ranks.
 */
#ifndef CS_TRANSPORT_PAUSE_H
#define CS_TRANSPORT_PAUSE_H

#include "transport/world.h"

/* Some microseconds: longer than a peer takes to fill a slot, shorter than the program would notice. */
enum { CS_SPINS = 512 };

void cs_pause_long(unsigned pauses);

/* One turn of a wait. *pauses starts at 0. True once the wait is no longer a brief spin. */
static inline bool cs_pause(unsigned *pauses)
{
    if (++*pauses < CS_SPINS && !cs_world.crowded) {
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
