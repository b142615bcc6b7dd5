#include "trace/timeline.h"

#include <time.h>

#include "base/clock.h"
#include "base/number.h"

enum { ROUNDS = 3, READINGS = 3 };

static int64_t origin;      /* on this node's CLOCK_MONOTONIC */
static int64_t uncertainty; /* of `origin`, either way */
static cs_moment first;

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t cs_timeline_now(void)
{
    return read_clock(CLOCK_MONOTONIC) - origin;
}

/* The tightest of a few readings, since the thread may lose its core in any one. */
static cs_moment read_both(void)
{
    cs_moment best = {0, 0, 0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < READINGS; i++) {
        uint64_t before = cs_ticks();
        int64_t now = cs_timeline_now();
        uint64_t span = cs_ticks() - before;
        if (span <= tightest) {
            tightest = span;
            best = (cs_moment){before + span / 2, now, 0};
        }
    }
    return best;
}

/* Rank 0 reads its clock after this rank has entered the barrier and before it leaves the broadcast, which
 * bounds the origin from both sides. */
static void estimate_origin(MPI_Comm world, bool beside_root)
{
    int64_t earliest = INT64_MIN;
    int64_t latest = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t before = read_clock(CLOCK_MONOTONIC);
        PMPI_Barrier(world);
        int64_t at_root = cs_timeline_now();
        PMPI_Bcast(&at_root, 1, MPI_INT64_T, 0, world);
        earliest = cs_max(earliest, before - at_root);
        latest = cs_min(latest, read_clock(CLOCK_MONOTONIC) - at_root);
    }
    if (!beside_root) {
        uncertainty = cs_max(latest - earliest, 0) / 2;
        origin = earliest + uncertainty;
    }
}

void cs_timeline_start(MPI_Comm world, bool beside_root, bool several_nodes)
{
    origin = read_clock(CLOCK_MONOTONIC);
    PMPI_Bcast(&origin, 1, MPI_INT64_T, 0, world);
    if (several_nodes)
        estimate_origin(world, beside_root);
    first = read_both();
}

cs_moment cs_timeline_moment(void)
{
    cs_moment now = read_both();
    now.tick_nanoseconds =
        (double)(now.nanoseconds - first.nanoseconds) / (double)cs_max((int64_t)(now.ticks - first.ticks), 1);
    return now;
}

json_t *cs_timeline_json(void)
{
    int64_t now = cs_timeline_now();
    json_int_t unix_time = read_clock(CLOCK_REALTIME) / 1000;
    return json_pack("{sf sf sf sI}", "ts", (double)now / 1e3, "uncertainty_us", (double)uncertainty / 1e3,
                     "monotonic_us", (double)(now + origin) / 1e3, "unix_us", unix_time);
}
