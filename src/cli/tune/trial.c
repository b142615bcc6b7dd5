#include "cli/tune/trial.h"

#include "base/clock.h"
#include "coll/table.h"
#include "config/rules.h"

enum {
    MOST_RUNNERS = 96,
    MOST_FINALISTS = 6,
    SCREENING_SAMPLES = 3,
    DECISIVE_ROUNDS = 41,
    LONGEST_BATCH = 32
};

static const double batch_seconds = 100e-6;
static const double gain_worth_extension = 1.1, gain_worth_waiting = 1.25;
static const double close_behind =
    3; /* an algorithm slower than the best by more has no other parameters tried */

typedef struct {
    cs_trial_setup setup;
    double screening_end, end, extended_end; /* as setup.now */
    cs_runner runners[MOST_RUNNERS];
    int count;
    cs_runner *library, *automatic, *former;
    cs_runner
        *finalists[MOST_FINALISTS]; /* the library, then the others in the order in which they win a tie */
    int finalist_count;
} trial;

static const cs_runner *wrong_runner(const trial *state)
{
    for (int i = 0; i < state->count; i++)
        if (state->runners[i].state == CS_RUNNER_WRONG)
            return &state->runners[i];
    return NULL;
}

static bool goes_on(const trial *state)
{
    return state->setup.now < state->setup.tuner->seconds && !wrong_runner(state);
}

static bool is_usable(const cs_runner *runner)
{
    return runner && runner->state == CS_RUNNER_OK && runner->samples.count > 0;
}

static void screen(trial *state, cs_runner *runner)
{
    runner->samples.count = 0;
    do
        cs_runner_time(runner, &state->setup);
    while (runner->samples.count < SCREENING_SAMPLES && state->setup.now < state->screening_end);
    runner->seconds = cs_samples_median(&runner->samples);
}

/* The candidate's runner, checked and timed. NULL where the array is full or time is up. */
static cs_runner *add_candidate(trial *state, cs_candidate candidate)
{
    for (int i = 0; i < state->count; i++)
        if (cs_candidates_are_equal(&state->runners[i].candidate, &candidate))
            return &state->runners[i];
    if (state->count == MOST_RUNNERS || !goes_on(state))
        return NULL;
    cs_runner *runner = &state->runners[state->count++];
    runner->candidate = candidate;
    cs_runner_check(runner, &state->setup);
    if (runner->state == CS_RUNNER_OK)
        screen(state, runner);
    return runner;
}

/* One length for all, since the input is fresh only for a batch's first call. */
static void choose_batch(trial *state)
{
    const int ranks = state->setup.point->ranks;
    const double wanted = batch_seconds / state->automatic->seconds;
    int batch = wanted < 1 ? 1 : wanted > LONGEST_BATCH ? LONGEST_BATCH : (int)wanted;
    if (state->setup.tune_case.timed.moves_root && batch > ranks)
        batch -= batch % ranks;
    state->setup.batch = batch;
}

/* Among the table's algorithms; of row `use` only, unless that is CS_USE_AUTO. */
static cs_runner *fastest(trial *state, int use)
{
    cs_runner *best = NULL;
    for (cs_runner *runner = state->runners; runner < state->runners + state->count; runner++)
        if (is_usable(runner) && runner->candidate.use >= 0 &&
            (use == CS_USE_AUTO || runner->candidate.use == use) &&
            (!best || runner->seconds < best->seconds))
            best = runner;
    return best;
}

/* One parameter at a time, from the best values so far. */
static void vary_parameters(trial *state, int row)
{
    const cs_offer *offer = cs_algorithm_offer(row);
    const cs_point *point = state->setup.point;
    for (int index = 0; index < cs_offer_parameter_count(offer); index++) {
        int64_t values[CS_MOST_VALUES];
        cs_parameter_values(&offer->parameters[index], point->ranks, point->nodes, values);
        cs_candidate candidate = fastest(state, row)->candidate;
        for (int i = 0; i < CS_MOST_VALUES && state->setup.now < state->screening_end; i++) {
            candidate.parameters[index] = values[i];
            add_candidate(state, candidate);
        }
    }
}

static void screen_all(trial *state)
{
    for (int row = 0; cs_algorithm_offer(row); row++)
        if (cs_algorithm_offer(row)->serves >> state->setup.point->call & 1)
            add_candidate(state, cs_candidate_of(row));
    const cs_runner *best = fastest(state, CS_USE_AUTO);
    if (!best)
        return;
    vary_parameters(state, best->candidate.use);
    for (int row = 0; cs_algorithm_offer(row); row++)
        if (fastest(state, row) && fastest(state, row)->seconds < close_behind * best->seconds)
            vary_parameters(state, row);
}

static void add_finalist(trial *state, cs_runner *runner)
{
    for (int i = 0; i < state->finalist_count; i++)
        if (state->finalists[i] == runner)
            return;
    if (is_usable(runner))
        state->finalists[state->finalist_count++] = runner;
}

static void choose_finalists(trial *state, cs_runner *neighbour)
{
    cs_runner *best = fastest(state, CS_USE_AUTO);
    add_finalist(state, state->library);
    /* A rule cannot see how a file's pieces lie, as `auto` does. */
    if (cs_point_is_file(state->setup.point))
        add_finalist(state, state->automatic);
    add_finalist(state, neighbour);
    if (best)
        add_finalist(state, add_candidate(state, cs_candidate_of(best->candidate.use)));
    add_finalist(state, best);
    add_finalist(state, state->automatic);
    add_finalist(state, state->former);
}

static bool beats_every_algorithm(const trial *state, const cs_runner *runner)
{
    for (int i = 1; i < state->finalist_count; i++)
        if (state->finalists[i]->candidate.use >= 0 &&
            !cs_samples_beat(&runner->samples, &state->finalists[i]->samples))
            return false;
    return true;
}

static bool may_win(const trial *state, const cs_runner *runner)
{
    if (!is_usable(runner) || runner->candidate.use == CS_USE_FORMER)
        return false;
    /* `auto` mostly runs one of the others, and luck alone must not put it in that one's place. */
    if (runner == state->automatic && !cs_point_is_file(state->setup.point) &&
        !beats_every_algorithm(state, runner))
        return false;
    return cs_samples_beat(&runner->samples, &state->library->samples);
}

static cs_runner *winner(const trial *state)
{
    cs_runner *chosen = state->library;
    for (int i = 1; i < state->finalist_count; i++)
        if (may_win(state, state->finalists[i]) &&
            cs_samples_beat(&state->finalists[i]->samples, &chosen->samples))
            chosen = state->finalists[i];
    return chosen;
}

/* Whether noise still hides what looks like a gain by `factor` over the winner so far. */
static bool is_in_doubt(const trial *state, double factor)
{
    const double winning = cs_samples_median(&winner(state)->samples);
    for (int i = 1; i < state->finalist_count; i++)
        if (cs_samples_median(&state->finalists[i]->samples) * factor < winning)
            return true;
    return false;
}

/* A few noisy rounds must not hand the library a size at which it seems far behind. That is worth more than
 * the sizes that are left. */
static bool can_decide(const trial *state, int rounds)
{
    return rounds >= DECISIVE_ROUNDS ||
           (rounds >= CS_FEWEST_SAMPLES &&
            (winner(state) != state->library || !is_in_doubt(state, gain_worth_waiting)));
}

static bool wants_round(const trial *state, int rounds)
{
    const double now = state->setup.now;
    return goes_on(state) && rounds < CS_MOST_SAMPLES &&
           (now < state->end || !can_decide(state, rounds) ||
            (now < state->extended_end && is_in_doubt(state, gain_worth_extension)));
}

/* False where time ran out too soon to decide. Each round starts with the next finalist. */
static bool compare_finalists(trial *state)
{
    for (int i = 0; i < state->finalist_count; i++)
        state->finalists[i]->samples.count = 0;
    int round = 0;
    for (; wants_round(state, round); round++) {
        for (int i = 0; i < state->finalist_count; i++)
            cs_runner_time(state->finalists[(round + i) % state->finalist_count], &state->setup);
        state->setup.fixture.turn += state->setup.batch;
    }
    return can_decide(state, round);
}

static cs_point_result conclude(trial *state)
{
    cs_runner *chosen = winner(state);
    cs_runner_check(chosen, &state->setup);
    if (!is_usable(chosen) || !is_usable(state->library) || !is_usable(state->former))
        return (cs_point_result){.outcome = CS_POINT_RULE_IGNORED};
    cs_point_result result = {.outcome = CS_POINT_TUNED,
                              .chosen = chosen->candidate,
                              .library = cs_samples_median(&state->library->samples),
                              .before = cs_samples_median(&state->former->samples),
                              .tuned = cs_samples_median(&chosen->samples)};
    for (int i = 0; i < state->count; i++)
        result.timed += is_usable(&state->runners[i]) && state->runners[i].candidate.use >= 0;
    return result;
}

static cs_point_result run_trial(trial *state, const cs_candidate *neighbour)
{
    const cs_point_result out_of_time = {.outcome = CS_POINT_OUT_OF_TIME};
    state->automatic = add_candidate(state, cs_candidate_of(CS_USE_AUTO));
    if (is_usable(state->automatic) && !state->setup.tune_case.reset)
        choose_batch(state);
    state->library = add_candidate(state, cs_candidate_of(CS_USE_LIBRARY));
    state->former =
        state->setup.tuner->former ? add_candidate(state, cs_candidate_of(CS_USE_FORMER)) : state->automatic;
    cs_runner *kept = neighbour ? add_candidate(state, *neighbour) : NULL;
    screen_all(state);
    if (!goes_on(state))
        return out_of_time;
    if (!is_usable(state->library) || !is_usable(state->former))
        return (cs_point_result){.outcome = CS_POINT_RULE_IGNORED};
    choose_finalists(state, kept);
    return compare_finalists(state) ? conclude(state) : out_of_time;
}

cs_point_result cs_trial(const cs_tuner *tuner, const cs_point *point, const cs_candidate *neighbour,
                         double share)
{
    trial state = {
        .setup = {.tuner = tuner, .point = point, .fixture = {.sides = &tuner->sides}, .batch = 1}};
    cs_trial_setup *setup = &state.setup;
    setup->now = cs_seconds() - tuner->started;
    cs_sides_maximum(&tuner->sides, &setup->now, 1);
    state.screening_end = setup->now + share * 0.6;
    state.end = setup->now + share;
    state.extended_end = setup->now + 3 * share;
    cs_tune_case_make(&setup->tune_case, point, &tuner->sides, tuner->directory);

    const cs_timing_outcome opened =
        cs_fixture_open(&setup->fixture, &setup->tune_case.bench, tuner->memory_bytes);
    cs_point_result result = {.outcome =
                                  opened == CS_TIMING_OVER_CAP ? CS_POINT_OVER_CAP : CS_POINT_NO_MEMORY};
    if (opened == CS_TIMING_OK)
        result = run_trial(&state, neighbour);
    cs_fixture_close(&setup->fixture);
    if (wrong_runner(&state))
        return (cs_point_result){.outcome = CS_POINT_WRONG_RESULT, .chosen = wrong_runner(&state)->candidate};
    return result;
}
