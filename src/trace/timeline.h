/* The run's time: nanoseconds since world rank 0 started it, on every rank. */
#ifndef CS_TRACE_TIMELINE_H
#define CS_TRACE_TIMELINE_H

#include <jansson.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Collective. Ranks that are `beside_root` share its clock; where there are others, they estimate its offset.
 */
void cs_timeline_start(MPI_Comm world, bool beside_root, bool several_nodes);

int64_t cs_timeline_now(void);

/* One moment on both clocks, and the length of a tick as measured up to it. */
typedef struct {
    uint64_t ticks;
    int64_t nanoseconds;
    double tick_nanoseconds;
} cs_moment;

cs_moment cs_timeline_moment(void);

/* The run's time at a reading of cs_ticks(). */
static inline int64_t cs_moment_place(const cs_moment *moment, uint64_t ticks)
{
    return moment->nanoseconds -
           (int64_t)((double)(int64_t)(moment->ticks - ticks) * moment->tick_nanoseconds);
}

/* The present on the run's clock and the node's own two: "clock" in share/trace.schema.json. */
json_t *cs_timeline_json(void);

#endif
