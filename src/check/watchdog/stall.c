#include "check/watchdog/stall.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "check/report/ending.h"
#include "check/report/finding.h"
#include "transport/p2p/control.h"
#include "transport/shm/board.h"

enum { ABSENTEES_NAMED = 8, STALLS_KEPT = 16 };
static const double answer_seconds = 1.0;

/* Stalls in which a rank lower than this one has queried the boards, and will report. */
static _Atomic uint64_t left_to_others[STALLS_KEPT];

static uint64_t key_of(uint64_t channel, uint64_t sequence)
{
    return cs_mix(channel, sequence);
}

static void answer(const cs_control_message *query)
{
    const int rows = cs_board_rows();
    cs_board_row *node = malloc((size_t)rows * sizeof *node);
    if (!node)
        return;
    for (int row = 0; row < rows; row++)
        cs_board_read(row, &node[row]);
    cs_subject subject = query->subject;
    subject.topic = CS_CONTROL_BOARD_REPLY;
    cs_control_post(query->sender, subject, node, (size_t)rows * sizeof *node);
    free(node);
}

void cs_stall_answer_queries(void)
{
    for (cs_control_message *message; (message = cs_control_take_any(CS_CONTROL_BOARD_QUERY));
         cs_control_free(message)) {
        const uint64_t key = key_of(message->subject.channel, message->subject.serial);
        /* A rank that had not yet claimed the stall now cannot; of two that have, the lower goes on. */
        cs_board_claim(key);
        if (message->sender < cs_world.rank)
            left_to_others[key % STALLS_KEPT] = key;
        if (cs_board_claim(cs_mix(key, (uint64_t)message->sender)))
            answer(message);
    }
}

static bool query_boards(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    const cs_team *team = channel->team;
    bool queried = false;
    for (int member = 0; member < team->size; member++) {
        const int rank = team->world_ranks[member];
        if (rank == cs_world.rank || (cs_board_rows() > 1 && cs_world.node_of[rank] == cs_world.node))
            continue;
        cs_control_post(rank, (cs_subject){CS_CONTROL_BOARD_QUERY, channel->id, call->sequence}, NULL, 0);
        queried = true;
    }
    return queried;
}

typedef struct {
    bool heard, present;
    cs_board_entry last;
} presence;

static void record_presence(const cs_call *call, const cs_board_row *rank, presence *by_world_rank)
{
    presence *entry = &by_world_rank[rank->world_rank];
    entry->heard = true;
    for (const cs_board_entry *seen = rank->threads; seen < rank->threads + CS_BOARD_THREADS; seen++) {
        if (seen->channel == call->channel->id && seen->sequence >= call->sequence)
            entry->present = true;
        if (seen->sequence && seen->entered >= entry->last.entered)
            entry->last = *seen;
    }
}

static presence *gather_presence(const cs_call *call)
{
    presence *by_world_rank = calloc((size_t)cs_world.size, sizeof *by_world_rank);
    if (!by_world_rank)
        return NULL;
    cs_board_row rank;
    for (int row = 0; row < cs_board_rows(); row++) {
        cs_board_read(row, &rank);
        record_presence(call, &rank, by_world_rank);
    }
    const cs_subject subject = {CS_CONTROL_BOARD_REPLY, call->channel->id, call->sequence};
    for (cs_control_message *message; (message = cs_control_take(MPI_ANY_SOURCE, subject));
         cs_control_free(message)) {
        for (size_t at = 0; at < message->size; at += sizeof rank) {
            memcpy(&rank, message->body + at, sizeof rank);
            record_presence(call, &rank, by_world_rank);
        }
    }
    return by_world_rank;
}

static void draft_absentee(cs_draft *draft, const cs_call *call, int member, const presence *entry)
{
    const cs_board_entry *last = &entry->last;
    if (!last->sequence)
        cs_draft_other(draft, call, 1, member, (cs_place){0}, "is absent, and %s",
                       entry->heard ? "has made no checked call yet" : "does not answer");
    else
        cs_draft_other(draft, call, 1, member, last->place, "is absent, and %s %s on %s, call %" PRIu64,
                       last->inside ? "is in" : "was last seen leaving", cs_kind_name((cs_kind)last->kind),
                       last->name, last->sequence);
}

static const char *hint_for(const cs_call *call, bool waits_elsewhere)
{
    if (waits_elsewhere)
        return "ranks that wait for each other on different communicators are deadlocked: make the calls in "
               "one order on all ranks.";
    if ((call->shape->traits & (CS_ROOTED | CS_SCANS)) && !(call->shape->traits & CS_NONBLOCKING))
        return "an absent rank may be slow, or may wait for a message from one that is here. Under collshim "
               "this call returns only when all ranks have entered it. MPI allows that, so a program that "
               "counts on leaving early is unsafe.";
    return "an absent rank may be slow, may wait for a message from one that is here, or may have skipped "
           "this call. If it is only slow, raise check.stall_seconds.";
}

static void report(const cs_call *call, const presence *by_world_rank, double waited)
{
    const cs_team *team = call->channel->team;
    const bool aborts = cs_settings->check.on_stall == CS_ON_STALL_ABORT;
    cs_draft draft = cs_draft_begin(CS_CODE_STALL, aborts ? CS_SEVERITY_ERROR : CS_SEVERITY_WARNING);
    const bool is_brief = waited < 1;
    cs_draft_self(&draft, call, 0, NULL, -1, "has waited %d %s",
                  (int)((is_brief ? 1000 * waited : waited) + 0.5), is_brief ? "ms" : "s");
    int absent = 0;
    bool waits_elsewhere = false;
    for (int member = 0; member < team->size; member++) {
        const presence *entry = &by_world_rank[team->world_ranks[member]];
        if (entry->present || member == team->member)
            continue;
        waits_elsewhere |= entry->last.inside && entry->last.channel != call->channel->id;
        if (absent++ < ABSENTEES_NAMED)
            draft_absentee(&draft, call, member, entry);
    }
    if (absent == 0) {
        json_decref(draft.body);
        return;
    }
    cs_draft_detail(&draft, "%d of %d ranks %s absent.", absent, team->size, absent == 1 ? "is" : "are");
    cs_draft_hint(&draft, "%s", hint_for(call, waits_elsewhere));
    cs_stored_finding *stored;
    if (cs_draft_submit(&draft, call, &stored) == CS_ABORT || (aborts && stored))
        cs_end_job(cs_world.self);
}

void cs_stall_check(cs_stall *stall, const cs_call *call, double waited)
{
    const cs_channel *channel = call->channel;
    const uint64_t key = key_of(channel->id, call->sequence);
    if (stall->stage == CS_STALL_WAITING && waited >= cs_settings->check.stall_seconds) {
        stall->stage = cs_board_claim(key) ? CS_STALL_QUERIED : CS_STALL_SETTLED;
        stall->answers_due = waited;
        if (stall->stage == CS_STALL_QUERIED && query_boards(call))
            stall->answers_due += answer_seconds;
    }
    if (stall->stage != CS_STALL_QUERIED || waited < stall->answers_due)
        return;
    stall->stage = CS_STALL_SETTLED;
    presence *by_world_rank = gather_presence(call);
    if (by_world_rank && left_to_others[key % STALLS_KEPT] != key)
        report(call, by_world_rank, waited);
    free(by_world_rank);
}
