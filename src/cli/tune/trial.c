#include "cli/tune/trial.h"

#include "base/clock.h"
#include "coll/table.h"
#include "config/rules.h"

enum { MOST_RUNNERS = 96, MOST_FINALISTS = 6, HEAT_SAMPLES = 3, PATIENT_ROUNDS = 41, LONGEST_BATCH = 32 };

static const double batch_seconds = 100e-6;
static const double worth_overtime = 1.1, worth_patience = 1.25;
static const double close_behind =
    3; /* an algorithm slower than the best by more has no other parameters tried */

typedef struct {
    cs_venue venue;
    double heats_end, end, overtime_end; /* as venue.now */
    cs_runner runners[MOST_RUNNERS];
    int count;
    cs_runner *library, *automatic, *former;
    cs_runner
        *finalists[MOST_FINALISTS]; /* the library, then the others in the order in which they win a tie */
    int finalist_count;
} trial;

static const cs_runner *wrong_runner(const trial *race)
{
    for (int i = 0; i < race->count; i++)
        if (race->runners[i].state == CS_RUNNER_WRONG)
            return &race->runners[i];
    return NULL;
}

static bool goes_on(const trial *race)
{
    return race->venue.now < race->venue.tuner->seconds && !wrong_runner(race);
}

static bool is_fit(const cs_runner *runner)
{
    return runner && runner->state == CS_RUNNER_FIT && runner->samples.count > 0;
}

static void run_heat(trial *race, cs_runner *runner)
{
    runner->samples.count = 0;
    do
        cs_runner_time(runner, &race->venue);
    while (runner->samples.count < HEAT_SAMPLES && race->venue.now < race->heats_end);
    runner->seconds = cs_samples_median(&runner->samples);
}

/* The entrant's runner, checked and timed. NULL where there is no room or time for a new one. */
static cs_runner *enter(trial *race, cs_candidate candidate)
{
    for (int i = 0; i < race->count; i++)
        if (cs_candidates_are_equal(&race->runners[i].candidate, &candidate))
            return &race->runners[i];
    if (race->count == MOST_RUNNERS || !goes_on(race))
        return NULL;
    cs_runner *runner = &race->runners[race->count++];
    runner->candidate = candidate;
    cs_runner_check(runner, &race->venue);
    if (runner->state == CS_RUNNER_FIT)
        run_heat(race, runner);
    return runner;
}

/* One length for all, since the input is fresh only for a batch's first call. */
static void choose_batch(trial *race)
{
    const int ranks = race->venue.point->ranks;
    const double wanted = batch_seconds / race->automatic->seconds;
    int batch = wanted < 1 ? 1 : wanted > LONGEST_BATCH ? LONGEST_BATCH : (int)wanted;
    if (race->venue.raced.timed.moves_root && batch > ranks)
        batch -= batch % ranks;
    race->venue.batch = batch;
}

/* Among the table's algorithms; of row `use` only, unless that is CS_USE_AUTO. */
static cs_runner *fastest(trial *race, int use)
{
    cs_runner *best = NULL;
    for (cs_runner *runner = race->runners; runner < race->runners + race->count; runner++)
        if (is_fit(runner) && runner->candidate.use >= 0 &&
            (use == CS_USE_AUTO || runner->candidate.use == use) &&
            (!best || runner->seconds < best->seconds))
            best = runner;
    return best;
}

/* One parameter at a time, from the best values so far. */
static void vary_parameters(trial *race, int row)
{
    const cs_offer *offer = cs_algorithm_offer(row);
    const cs_point *point = race->venue.point;
    for (int index = 0; index < cs_offer_parameter_count(offer); index++) {
        int64_t values[CS_MOST_VALUES];
        cs_parameter_values(&offer->parameters[index], point->ranks, point->nodes, values);
        cs_candidate candidate = fastest(race, row)->candidate;
        for (int i = 0; i < CS_MOST_VALUES && race->venue.now < race->heats_end; i++) {
            candidate.parameters[index] = values[i];
            enter(race, candidate);
        }
    }
}

static void hold_heats(trial *race)
{
    for (int row = 0; cs_algorithm_offer(row); row++)
        if (cs_algorithm_offer(row)->serves >> race->venue.point->call & 1)
            enter(race, cs_candidate_of(row));
    const cs_runner *leader = fastest(race, CS_USE_AUTO);
    if (!leader)
        return;
    vary_parameters(race, leader->candidate.use);
    for (int row = 0; cs_algorithm_offer(row); row++)
        if (fastest(race, row) && fastest(race, row)->seconds < close_behind * leader->seconds)
            vary_parameters(race, row);
}

static void admit(trial *race, cs_runner *runner)
{
    for (int i = 0; i < race->finalist_count; i++)
        if (race->finalists[i] == runner)
            return;
    if (is_fit(runner))
        race->finalists[race->finalist_count++] = runner;
}

static void choose_finalists(trial *race, cs_runner *neighbour)
{
    cs_runner *best = fastest(race, CS_USE_AUTO);
    admit(race, race->library);
    /* A rule cannot see how a file's pieces lie, as `auto` does. */
    if (cs_point_is_file(race->venue.point))
        admit(race, race->automatic);
    admit(race, neighbour);
    if (best)
        admit(race, enter(race, cs_candidate_of(best->candidate.use)));
    admit(race, best);
    admit(race, race->automatic);
    admit(race, race->former);
}

static bool beats_every_algorithm(const trial *race, const cs_runner *runner)
{
    for (int i = 1; i < race->finalist_count; i++)
        if (race->finalists[i]->candidate.use >= 0 &&
            !cs_samples_beat(&runner->samples, &race->finalists[i]->samples))
            return false;
    return true;
}

static bool may_win(const trial *race, const cs_runner *runner)
{
    if (!is_fit(runner) || runner->candidate.use == CS_USE_FORMER)
        return false;
    /* `auto` mostly runs one of the others, and luck alone must not put it in that one's place. */
    if (runner == race->automatic && !cs_point_is_file(race->venue.point) &&
        !beats_every_algorithm(race, runner))
        return false;
    return cs_samples_beat(&runner->samples, &race->library->samples);
}

static cs_runner *winner(const trial *race)
{
    cs_runner *chosen = race->library;
    for (int i = 1; i < race->finalist_count; i++)
        if (may_win(race, race->finalists[i]) &&
            cs_samples_beat(&race->finalists[i]->samples, &chosen->samples))
            chosen = race->finalists[i];
    return chosen;
}

/* Whether noise still hides what looks like a gain by `factor` over the winner so far. */
static bool is_in_doubt(const trial *race, double factor)
{
    const double winning = cs_samples_median(&winner(race)->samples);
    for (int i = 1; i < race->finalist_count; i++)
        if (cs_samples_median(&race->finalists[i]->samples) * factor < winning)
            return true;
    return false;
}

/* A few noisy rounds must not hand the library a size at which it seems far behind. That is worth more than
 * the sizes that are left. */
static bool can_decide(const trial *race, int rounds)
{
    return rounds >= PATIENT_ROUNDS || (rounds >= CS_FEWEST_SAMPLES && (winner(race) != race->library ||
                                                                        !is_in_doubt(race, worth_patience)));
}

static bool wants_round(const trial *race, int rounds)
{
    const double now = race->venue.now;
    return goes_on(race) && rounds < CS_MOST_SAMPLES &&
           (now < race->end || !can_decide(race, rounds) ||
            (now < race->overtime_end && is_in_doubt(race, worth_overtime)));
}

/* False where time ran out too soon to decide. Each round starts with the next finalist. */
static bool hold_final(trial *race)
{
    for (int i = 0; i < race->finalist_count; i++)
        race->finalists[i]->samples.count = 0;
    int round = 0;
    for (; wants_round(race, round); round++) {
        for (int i = 0; i < race->finalist_count; i++)
            cs_runner_time(race->finalists[(round + i) % race->finalist_count], &race->venue);
        race->venue.track.turn += race->venue.batch;
    }
    return can_decide(race, round);
}

static cs_point_result conclude(trial *race)
{
    cs_runner *chosen = winner(race);
    cs_runner_check(chosen, &race->venue);
    if (!is_fit(chosen) || !is_fit(race->library) || !is_fit(race->former))
        return (cs_point_result){.outcome = CS_POINT_UNHEEDED};
    cs_point_result result = {.outcome = CS_POINT_TUNED,
                              .chosen = chosen->candidate,
                              .library = cs_samples_median(&race->library->samples),
                              .before = cs_samples_median(&race->former->samples),
                              .tuned = cs_samples_median(&chosen->samples)};
    for (int i = 0; i < race->count; i++)
        result.raced += is_fit(&race->runners[i]) && race->runners[i].candidate.use >= 0;
    return result;
}

static cs_point_result hold(trial *race, const cs_candidate *neighbour)
{
    const cs_point_result out_of_time = {.outcome = CS_POINT_OUT_OF_TIME};
    race->automatic = enter(race, cs_candidate_of(CS_USE_AUTO));
    if (is_fit(race->automatic) && !race->venue.raced.reset)
        choose_batch(race);
    race->library = enter(race, cs_candidate_of(CS_USE_LIBRARY));
    race->former = race->venue.tuner->former ? enter(race, cs_candidate_of(CS_USE_FORMER)) : race->automatic;
    cs_runner *kept = neighbour ? enter(race, *neighbour) : NULL;
    hold_heats(race);
    if (!goes_on(race))
        return out_of_time;
    if (!is_fit(race->library) || !is_fit(race->former))
        return (cs_point_result){.outcome = CS_POINT_UNHEEDED};
    choose_finalists(race, kept);
    return hold_final(race) ? conclude(race) : out_of_time;
}

cs_point_result cs_trial(const cs_tuner *tuner, const cs_point *point, const cs_candidate *neighbour,
                         double share)
{
    trial race = {.venue = {.tuner = tuner, .point = point, .track = {.sides = &tuner->sides}, .batch = 1}};
    cs_venue *venue = &race.venue;
    venue->now = cs_seconds() - tuner->started;
    cs_sides_maximum(&tuner->sides, &venue->now, 1);
    race.heats_end = venue->now + share * 0.6;
    race.end = venue->now + share;
    race.overtime_end = venue->now + 3 * share;
    cs_tune_case_make(&venue->raced, point, &tuner->sides, tuner->directory);

    const cs_race_outcome opened = cs_track_open(&venue->track, &venue->raced.bench, tuner->memory_bytes);
    cs_point_result result = {.outcome = opened == CS_RACE_OVER_CAP ? CS_POINT_OVER_CAP : CS_POINT_NO_MEMORY};
    if (opened == CS_RACE_TIMED)
        result = hold(&race, neighbour);
    cs_track_close(&venue->track);
    if (wrong_runner(&race))
        return (cs_point_result){.outcome = CS_POINT_WRONG_RESULT, .chosen = wrong_runner(&race)->candidate};
    return result;
}
