#include "check/watchdog/waiter.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/clock.h"
#include "check/report/alone.h"
#include "check/watchdog/hang_report.h"
#include "transport/p2p/control.h"

static const double check_seconds = 0.05;

/* A rank asks about its needs after the first of these, and looks for a circle the second after a promise. A
 * circle must still stand after the third, by when a send that the library buffers has long ended. */
static const double ask_seconds = 0.5, search_seconds = 0.2, confirm_seconds = 0.5;

/* Ranks begin a survey in their order over this span, so the first one's queries spare the rest theirs. */
static const double stagger_seconds = 0.5;

/* How long a stall leaves to the report of a deadlock that it has come upon. */
static const double deadlock_seconds = 3;

typedef enum { SEARCH, CONFIRM, SEEK_ACTIVITY, REPORT_STALL } purpose;

/* Threads only try the lock. Times are cs_seconds(), and 0 is never. */
static struct {
    pthread_mutex_t lock;
    uint32_t waits;
    cs_survey survey; /* under way where it has `ranks` */
    purpose why;
    uint32_t surveying_wait, searching_wait, confirmed_wait, deferring_wait;
    double search_at, search_interval, confirm_at, deferred_until;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

static double stall_seconds(void)
{
    return cs_settings->check.stall_seconds;
}

static double stagger(void)
{
    if (cs_board_rows() == cs_world.size)
        return 0;
    return fmin(stagger_seconds, stall_seconds() / 2) *
           (cs_world.node + (double)cs_world.node_rank / cs_world.node_size) / cs_world.nodes;
}

bool cs_waiter_is_due(cs_waiter *waiter, double waited)
{
    const double interval = fmin(check_seconds, stall_seconds() / 4);
    if (waited < waiter->next_check + interval)
        return false;
    waiter->next_check = waited;
    return true;
}

cs_board_members cs_members_of(const cs_team *team)
{
    const int *ranks = team->world_ranks;
    const cs_board_members members = {ranks[0], team->size > 1 ? ranks[1] - ranks[0] : 1, team->size};
    for (int member = 2; member < team->size; member++)
        if (ranks[member] - ranks[member - 1] != members.stride)
            return (cs_board_members){0};
    return members;
}

/* A wait whose needs change is a new one: others may have been promised that it would not end. */
static void number_wait(cs_waiter *waiter, cs_long_wait *wait)
{
    cs_board_wait *shown = &wait->shown;
    const cs_channel *channel = wait->call->channel;
    uint64_t digest = cs_mix(cs_mix(channel->id, wait->call->sequence), shown->traits);
    for (int index = 0; index < shown->need_count; index++)
        digest = cs_mix(cs_mix(digest, (uint64_t)shown->needs[index].peer), wait->postings[index].sum);
    if (!waiter->number || waiter->digest != digest)
        waiter->number = ++state.waits;
    waiter->digest = digest;
    shown->number = waiter->number;
    cs_handle_facts facts;
    if (cs_find_handle_facts(channel->id, &facts))
        shown->origin = facts.origin;
    if (wait->call->sequence)
        shown->members = cs_members_of(channel->team);
}

static void begin_survey(purpose why, const cs_long_wait *wait, double waited)
{
    const cs_survey_kind kind = why == SEARCH         ? CS_SURVEY_QUICK
                                : why == REPORT_STALL ? CS_SURVEY_STALL
                                                      : CS_SURVEY_FULL;
    state.survey = (cs_survey){
        .kind = kind, .channel = wait->call->channel->id, .sequence = wait->call->sequence, .waited = waited};
    state.why = why;
    state.surveying_wait = wait->shown.number;
    cs_survey_begin(&state.survey);
}

/* True for one rank of the node, where the time on the board is older than `since`. */
static bool claim_time(_Atomic double *time, double since, double now)
{
    double last = *time;
    return last < since && atomic_compare_exchange_strong(time, &last, now);
}

/* A stall that was reported during this wait has named it too. */
static void claim_stall(cs_waiter *waiter, const cs_long_wait *wait, double waited, double now)
{
    cs_board_times *times = cs_board_node_times();
    waiter->is_stall_settled = true;
    if (!claim_time(&times->stall_at, now - waited, now))
        return;
    times->stall_reporter = cs_world.rank;
    begin_survey(REPORT_STALL, wait, waited);
}

/* Ranks may wait long for messages by design, as idle workers do. That is a stall only once no rank of the
 * job begins a call any more. */
static void look_for_stall(cs_waiter *waiter, const cs_long_wait *wait, double waited, double now)
{
    if (state.deferring_wait == waiter->number && now >= state.deferred_until) {
        state.deferred_until = INFINITY;
        begin_survey(REPORT_STALL, wait, waited);
    } else if (waiter->is_stall_settled || waited < stall_seconds() + stagger()) {
        return;
    } else if (wait->call->sequence || cs_board_node_times()->stall_at >= now - waited) {
        claim_stall(waiter, wait, waited, now);
    } else if (now - cs_board_active_at() >= stall_seconds() &&
               claim_time(&cs_board_node_times()->surveyed_at, now - stall_seconds() / 4 - stagger(), now)) {
        begin_survey(SEEK_ACTIVITY, wait, waited);
    }
}

/* A survey by another rank serves as well. Either may miss a node, so searches repeat, ever more seldom. */
static void look_for_deadlock(const cs_long_wait *wait, double waited, double now)
{
    const uint32_t number = wait->shown.number;
    for (cs_control_message *message; (message = cs_control_take_any(CS_CONTROL_DEADLOCK));
         cs_control_free(message)) {
        if (message->subject.serial == number && state.confirmed_wait != number) {
            state.confirmed_wait = number;
            state.confirm_at = now + confirm_seconds;
        }
    }
    if (state.confirmed_wait == number && state.confirm_at && now >= state.confirm_at) {
        state.confirm_at = 0;
        begin_survey(CONFIRM, wait, waited);
    } else if (state.searching_wait == number && now >= state.search_at + search_seconds + stagger()) {
        if (claim_time(&cs_board_node_times()->surveyed_at, state.search_at, now))
            begin_survey(SEARCH, wait, waited);
        state.search_at = now + (state.search_interval *= 2);
    }
}

static bool is_any_active(const cs_sighting *ranks)
{
    for (int rank = 0; rank < cs_world.size; rank++)
        if (ranks[rank].is_heard && ranks[rank].quiet_seconds < stall_seconds())
            return true;
    return false;
}

/* The lowest rank on the circle reports, whoever has found it. */
static void pass_on(const cs_survey *survey, int reporter)
{
    const uint32_t number = survey->ranks[reporter].entry.wait.number;
    cs_control_post(reporter, (cs_subject){CS_CONTROL_DEADLOCK, 0, number}, NULL, 0);
}

static void conclude(cs_waiter *waiter, const cs_long_wait *wait, double waited, double now)
{
    cs_survey survey = state.survey;
    state.survey.ranks = NULL;
    const purpose why = state.why;
    const cs_deadlock deadlock = cs_find_deadlock(survey.ranks, cs_world.size);
    if (why == CONFIRM && deadlock.first == cs_world.rank)
        cs_report_deadlock(wait, &survey, &deadlock);
    else if (deadlock.first >= 0)
        pass_on(&survey, deadlock.first);
    if (why == CONFIRM && deadlock.first != cs_world.rank)
        state.confirmed_wait = 0;
    if (why == SEEK_ACTIVITY && !is_any_active(survey.ranks))
        claim_stall(waiter, wait, waited, now);
    const bool reports = why == REPORT_STALL && survey.stall_reporter == cs_world.rank &&
                         cs_board_node_times()->stall_reporter == cs_world.rank;
    if (reports && deadlock.first >= 0 && state.deferring_wait != waiter->number) {
        state.deferring_wait = waiter->number;
        state.deferred_until = now + deadlock_seconds;
    } else if (reports) {
        if (survey.unheard)
            cs_claim_for_job(CS_STALL_OF_SILENT_NODES);
        cs_report_stall(wait, &survey, cs_world.rank, waited);
    }
    free(deadlock.blockers);
    cs_survey_end(&survey);
}

static void exchange_promises(cs_long_wait *wait, double waited, double now)
{
    if (cs_configured_severity(CS_CODE_DEADLOCK, CS_SEVERITY_ERROR) == CS_SEVERITY_OFF ||
        waited < fmin(ask_seconds, stall_seconds() / 4) || (wait->shown.traits & CS_WAITS_UNPROVEN))
        return;
    if (cs_needs_ask(wait)) {
        state.searching_wait = wait->shown.number;
        state.search_at = now;
        state.search_interval = ask_seconds;
    }
    cs_needs_answer(wait->shown.number);
}

void cs_waiter_check(cs_waiter *waiter, cs_long_wait *wait, double waited)
{
    /* The survey of a wait that has ended is given up. That of another thread's goes on. */
    static const double abandoned_seconds = 5;
    if (pthread_mutex_trylock(&state.lock) != 0)
        return;
    const double now = cs_seconds();
    const bool surveys = state.survey.ranks && state.surveying_wait == waiter->number;
    number_wait(waiter, wait);
    exchange_promises(wait, waited, now);
    cs_board_show_wait(&wait->shown);
    cs_board_look(now);
    cs_board_node_times()->watched_at = now;
    if (surveys)
        state.surveying_wait = waiter->number;
    else if (state.survey.ranks && (!cs_threaded || now > state.survey.began + abandoned_seconds))
        cs_survey_end(&state.survey);
    if (!state.survey.ranks)
        look_for_deadlock(wait, waited, now);
    if (!state.survey.ranks)
        look_for_stall(waiter, wait, waited, now);
    if (state.survey.ranks && state.surveying_wait == waiter->number && cs_survey_poll(&state.survey))
        conclude(waiter, wait, waited, now);
    pthread_mutex_unlock(&state.lock);
}

void cs_waiter_finalized(void)
{
    const cs_board_wait shown = {.number = UINT32_MAX, .traits = CS_WAITS_FOR_GOOD};
    cs_board_show_wait(&shown);
    cs_needs_answer(shown.number);
}

void cs_waiters_stop(void)
{
    if (state.survey.ranks)
        cs_survey_end(&state.survey);
    cs_surveys_stop();
    cs_needs_stop();
}
