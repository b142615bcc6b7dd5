#include "core/select/adapt.h"

#include <stdlib.h>

#include "core/select/announcement.h"
#include "core/select/trials.h"

enum { MOST_CLASSES = 32, CALLS_BEFORE_CLASSES = 16 };

/* Of the run, for all trials; and the least that a class must take of the time since its first call. */
static const double trial_share = 0.01, real_share = 0.02;

/* Calls of one kind whose blocks, as member 0 has them, lie within a power of two. */
typedef struct {
    cs_tunable tunable;
    bool in_place;
    int own_bits, agreed_bits;
    int uses[CS_MOST_CANDIDATES]; /* as in a rule */
    cs_trials trials;
    uint64_t first_call;
    double time;
    cs_switch *record; /* of the last switch, or NULL */
} call_class;

typedef struct cs_adapt_classes {
    int count;
    call_class *current, *previous; /* of the running call and the one before it, or NULL */
    int candidate, previous_candidate;
    bool previous_ran;
    call_class all[MOST_CLASSES];
} classes;

/* The time of this rank's calls that adapt, on all communicators. Their classes share the trials' time by it.
 */
static _Atomic uint64_t busy;

static int own_bits(const cs_call *call)
{
    return cs_bits_of(cs_max(call->send.largest, call->receive.largest));
}

static bool tells_in_place(const cs_call *call)
{
    return call->in_place && call->shape->family == CS_EXCHANGE;
}

static call_class *find_class(classes *known, const cs_call *call)
{
    const int bits = own_bits(call);
    for (call_class *class = known->all; class < known->all + known->count; class ++)
        if (class->own_bits == bits && class->tunable == call->shape->tunable &&
            class->in_place == tells_in_place(call))
            return class;
    return NULL;
}

static double budget_of(const call_class *class, uint64_t now)
{
    if (class->time < real_share * (double)(now - class->first_call))
        return 0;
    const double all = (double)atomic_load_explicit(&busy, memory_order_relaxed);
    return trial_share * (double)(now - cs_select_started) * (class->time < all ? class->time / all : 1);
}

static uint32_t decide(classes *known, const cs_call *call, uint64_t now)
{
    call_class *class = known->current = find_class(known, call);
    if (!class)
        return 0;
    known->candidate = cs_trials_next(&class->trials, budget_of(class, now));
    const bool is_trial = known->candidate != class->trials.best;
    return known->candidate || is_trial
               ? cs_announce(class->uses[known->candidate], class->agreed_bits, is_trial)
               : 0;
}

static uint32_t size_bit(const cs_call *call)
{
    return UINT32_C(1) << cs_min(own_bits(call), 31);
}

static bool is_reversed_by(const cs_call *call, cs_announced announced)
{
    return announced.is_made && cs_algorithm_is_eager(announced.algorithm) != call->is_eager_by_default;
}

void cs_adapt_announce(cs_adaptation *adaptation, cs_call *call)
{
    adaptation->began = cs_ticks();
    bool is_reversed = adaptation->reversed[call->shape->tunable] & size_bit(call);
    uint32_t choice = 0;
    if (adaptation->classes) {
        choice = decide(adaptation->classes, call, adaptation->began);
        is_reversed = is_reversed_by(call, cs_announced_choice(choice));
    }
    call->own.announcement = choice | adaptation->last_times;
    if (!call->optional_copy_in)
        return;
    call->copy_in = call->is_eager_by_default != is_reversed ? call->optional_copy_in : NULL;
    call->own.flags = (call->own.flags & ~(uint32_t)CS_NOT_EAGER) | (call->copy_in ? 0U : CS_NOT_EAGER);
    call->own.announcement |= is_reversed && !call->copy_in ? CS_WITHHELD_BIT : 0U;
}

static const char *name_of(int use)
{
    return use == CS_USE_LIBRARY ? "library" : cs_algorithm_at(use)->offer.name;
}

static void add_time(const classes *known, double time, const cs_call *call)
{
    call_class *class = known->previous;
    const int candidate = known->previous_candidate;
    cs_trials *trials = &class->trials;
    const int former = trials->best;
    const double before = candidate == former ? 0 : cs_trials_typical(trials), spent = trials->spent;
    class->time += time;
    if (class->record && candidate == former && known->previous_ran)
        cs_switch_count_call(class->record, time * trials->speed_up);
    const double ratio = cs_trials_add(trials, candidate, known->previous_ran, time);
    if (trials->spent > spent)
        cs_switches_count_trial(trials->spent - spent);
    if (ratio <= 0)
        return;
    class->record = cs_trace_switch(&(cs_switch){.tunable = class->tunable,
                                                 .ranks = call->channel->team->size,
                                                 .nodes = call->channel->team->nodes,
                                                 .in_place = class->in_place,
                                                 .bits = class->agreed_bits,
                                                 .communicator = call->channel->id,
                                                 .sequence = call->sequence + 1,
                                                 .from = name_of(class->uses[former]),
                                                 .to = name_of(class->uses[trials->best]),
                                                 .before = before,
                                                 .after = before * ratio});
}

/* A full table gives up the class that has taken least time, unless that has come to its trials. */
static call_class *add_class(classes *known, const cs_call *call, const cs_selection *selection, uint64_t now)
{
    call_class *class = known->all + known->count;
    if (known->count < MOST_CLASSES) {
        known->count++;
    } else {
        class = known->all;
        for (call_class *other = class + 1; other < known->all + MOST_CLASSES; other++)
            class = other->time < class->time ? other : class;
        if (class->trials.calls >= CS_CALLS_BEFORE_TRIALS)
            return NULL;
    }
    *class = (call_class){.tunable = call->shape->tunable,
                          .in_place = tells_in_place(call),
                          .own_bits = own_bits(call),
                          .first_call = now};
    class->trials.candidates =
        cs_select_candidates(call, selection->algorithm, class->uses, CS_MOST_CANDIDATES);
    return class;
}

static void observe(classes *known, const cs_call *call, const cs_selection *selection, uint64_t now)
{
    const double time = cs_announced_time(call->agreed.announcement);
    if (known->previous && time > 0)
        add_time(known, time, call);
    known->previous = NULL;
    if (selection->rule->use != CS_USE_AUTO || !call->agreed.largest)
        return;
    call_class *class = known->current;
    if (!class) {
        class = add_class(known, call, selection, now);
        known->candidate = 0;
    }
    if (!class)
        return;
    const int use = class->uses[known->candidate];
    const bool ran =
        use == CS_USE_LIBRARY ? !selection->algorithm : selection->algorithm == cs_algorithm_at(use);
    class->agreed_bits = cs_bits_of(call->agreed.largest);
    known->previous = class;
    known->previous_candidate = known->candidate;
    known->previous_ran = ran;
}

void cs_adapt_learn(cs_adaptation *adaptation, const cs_call *call, const cs_selection *selection,
                    uint64_t agreed_at, uint64_t now)
{
    /* A thread may have moved to a core whose counter is behind. */
    const int64_t agreeing = cs_max(0, (int64_t)(agreed_at - adaptation->began)),
                  moving = cs_max(0, (int64_t)(now - agreed_at));
    adaptation->last_times = cs_announce_times(agreeing, moving);
    cs_grow_if_threaded(&busy, (uint64_t)cs_announced_time(call->agreed.announcement));
    uint32_t *reversed = &adaptation->reversed[call->shape->tunable];
    *reversed &= ~size_bit(call);
    if (selection->rule->use == CS_USE_AUTO && is_reversed_by(call, cs_announced_for(&call->agreed)))
        *reversed |= size_bit(call);
    if (adaptation->classes)
        observe(adaptation->classes, call, selection, now);
    else if (call->channel->team->member == 0 && ++adaptation->calls % CALLS_BEFORE_CLASSES == 0)
        adaptation->classes = calloc(1, sizeof *adaptation->classes);
}
