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

static void put_in_force(const cs_runner *runner, const cs_trial_setup *setup)
{
    const bool is_former = runner->candidate.use == CS_USE_FORMER;
    char *own = is_former ? NULL : config_text(&runner->candidate, setup->point);
    const char *text = is_former ? setup->tuner->former : own;
    /* Ranks under different rules would wait for each other for ever. */
    if (!text || !setup->tuner->controls->use_rules(text))
        PMPI_Abort(MPI_COMM_WORLD,
                   cs_command_fail(
                       "cannot switch to %s: out of memory, or another build of the library is preloaded",
                       cs_name_candidate(&runner->candidate).text));
    free(own);
}

static int64_t served(const cs_runner *runner, const cs_trial_setup *setup)
{
    char origin[64];
    snprintf(origin, sizeof origin, "algorithms.%s[0]", cs_tunable_name(setup->point->call));
    return setup->tuner->controls->served(
        origin, runner->candidate.use == CS_USE_AUTO ? NULL : cs_candidate_algorithm(&runner->candidate));
}

/* Checks that the candidate served all `calls` made since its count was `earlier`, and agrees on the time. */
static void settle(cs_runner *runner, cs_trial_setup *setup, int64_t earlier, int64_t calls)
{
    const bool ran_another = runner->candidate.use != CS_USE_FORMER &&
                             served(runner, setup) - earlier != calls * setup->tune_case.accesses;
    double agreed[] = {ran_another, cs_seconds() - setup->tuner->started};
    cs_sides_maximum(&setup->tuner->sides, agreed, 2);
    setup->now = agreed[1];
    if (agreed[0] > 0 && runner->state == CS_RUNNER_OK)
        runner->state = CS_RUNNER_PASSED_OVER;
}

void cs_runner_check(cs_runner *runner, cs_trial_setup *setup)
{
    put_in_force(runner, setup);
    const int64_t earlier = served(runner, setup);
    setup->fixture.workload = &setup->tune_case.checked;
    if (!cs_fixture_results_match(&setup->fixture))
        runner->state = CS_RUNNER_WRONG;
    setup->fixture.workload = &setup->tune_case.timed;
    settle(runner, setup, earlier, 1);
}

void cs_runner_time(cs_runner *runner, cs_trial_setup *setup)
{
    put_in_force(runner, setup);
    const int64_t earlier = served(runner, setup);
    const int batches = runner->seconds < warm_up_below_seconds ? 2 : 1;
    for (int i = 0; i < batches; i++) {
        if (setup->tune_case.reset)
            setup->tune_case.reset(&setup->tune_case);
        runner->seconds = cs_fixture_time_batch(&setup->fixture, CS_COLLSHIM, setup->batch);
    }
    runner->samples.seconds[runner->samples.count++] = runner->seconds;
    settle(runner, setup, earlier, (int64_t)batches * setup->batch);
}
