#include "cli/tune/runner.h"

#include <stdlib.h>

#include "base/clock.h"
#include "cli/command.h"

/* New rules make collshim describe the next calls afresh, which a program's repeated calls do not pay for.
 * Above this it is lost in the call. */
static const double warm_up_below_seconds = 2e-3;

/* The rule has conditions, as the written ones will: with none, `library` would be spared the preparation of
 * the algorithms behind it. */
static char *config_text(const cs_candidate *candidate, const cs_point *point)
{
    json_t *rule = cs_candidate_into_rule(candidate, json_pack("{si}", "max_ranks", point->ranks));
    json_t *config = json_pack("{s{s[o]}}", "algorithms", cs_tunable_name(point->call), rule);
    char *text = json_dumps(config, JSON_COMPACT);
    json_decref(config);
    return text;
}

static void put_in_force(const cs_runner *runner, const cs_venue *venue)
{
    const bool is_former = runner->candidate.use == CS_USE_FORMER;
    char *own = is_former ? NULL : config_text(&runner->candidate, venue->point);
    const char *text = is_former ? venue->tuner->former : own;
    /* Ranks under different rules would wait for each other for ever. */
    if (!text || !venue->tuner->controls->use_rules(text))
        PMPI_Abort(MPI_COMM_WORLD,
                   cs_command_fail(
                       "cannot switch to %s: out of memory, or another build of the library is preloaded",
                       cs_name_candidate(&runner->candidate).text));
    free(own);
}

static int64_t served(const cs_runner *runner, const cs_venue *venue)
{
    char origin[64];
    snprintf(origin, sizeof origin, "algorithms.%s[0]", cs_tunable_name(venue->point->call));
    return venue->tuner->controls->served(
        origin, runner->candidate.use == CS_USE_AUTO ? NULL : cs_candidate_algorithm(&runner->candidate));
}

/* The runner has been given `calls` since it had served `earlier`. */
static void settle(cs_runner *runner, cs_venue *venue, int64_t earlier, int64_t calls)
{
    const bool strayed = runner->candidate.use != CS_USE_FORMER &&
                         served(runner, venue) - earlier != calls * venue->raced.accesses;
    double agreed[] = {strayed, cs_seconds() - venue->tuner->started};
    cs_sides_maximum(&venue->tuner->sides, agreed, 2);
    venue->now = agreed[1];
    if (agreed[0] > 0 && runner->state == CS_RUNNER_FIT)
        runner->state = CS_RUNNER_PASSED_OVER;
}

void cs_runner_check(cs_runner *runner, cs_venue *venue)
{
    put_in_force(runner, venue);
    const int64_t earlier = served(runner, venue);
    venue->track.workload = &venue->raced.checked;
    if (!cs_track_results_match(&venue->track))
        runner->state = CS_RUNNER_WRONG;
    venue->track.workload = &venue->raced.timed;
    settle(runner, venue, earlier, 1);
}

void cs_runner_time(cs_runner *runner, cs_venue *venue)
{
    put_in_force(runner, venue);
    const int64_t earlier = served(runner, venue);
    const int batches = runner->seconds < warm_up_below_seconds ? 2 : 1;
    for (int i = 0; i < batches; i++) {
        if (venue->raced.reset)
            venue->raced.reset(&venue->raced);
        runner->seconds = cs_track_time_batch(&venue->track, CS_CHALLENGER, venue->batch);
    }
    runner->samples.seconds[runner->samples.count++] = runner->seconds;
    settle(runner, venue, earlier, (int64_t)batches * venue->batch);
}
