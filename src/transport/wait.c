#include "transport/wait.h"

#include <sched.h>

#include "transport/p2p/control.h"
#include "transport/shm/board.h"

/* Other jobs and threads may want the processor too, so every long wait comes to yield. */
enum { TURNS_BEFORE_YIELDING = 4 * CS_SPINS };

/* Between nodes a poll costs system calls, which a crowded rank takes from the one that it waits for. */
enum { TURNS_PER_POLL = 4, TURNS_PER_POLL_BETWEEN_NODES = 32 };

_Thread_local bool cs_shares_cpu;

static void give_way(unsigned pauses)
{
    if (cs_shares_processor() || pauses > TURNS_BEFORE_YIELDING)
        sched_yield();
}

void cs_pause_long(unsigned pauses)
{
    if (!cs_world.oversubscribed && (cs_shares_cpu || pauses == CS_SPINS))
        cs_shares_cpu = cs_board_shares_processor();
    /* The library may yield as well, and a crowded rank should look again after each turn of the others. */
    if (cs_shares_processor() &&
        pauses % (cs_world.nodes > 1 ? TURNS_PER_POLL_BETWEEN_NODES : TURNS_PER_POLL)) {
        sched_yield();
        return;
    }
    cs_control_poll();
    give_way(pauses);
}

void cs_pause_between_tests(unsigned *pauses)
{
    if (cs_shares_cpu)
        cs_shares_cpu = cs_board_shares_processor();
    give_way(++*pauses);
}
