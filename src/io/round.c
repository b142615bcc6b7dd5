#include "io/round.h"

#include "coll/algorithm.h"
#include "coll/deliver.h"
#include "coll/fill.h"
#include "io/stage.h"

enum { LARGEST_SLOT = CS_BOUNCE_BYTES };

typedef struct {
    cs_rounds *rounds;
    int64_t first_window, rotation;
    struct {
        int turn; /* how far it is in the walk over the round's windows */
        int64_t window;
        cs_parcel_errand errand;
        int64_t first, at, end; /* of the view's stream, in that window */
        int64_t parcels;
        int unanswered; /* slots of the ring */
    } contributor;
    struct {
        int turn;
        enum { GATHERING, FORWARDING, AWAITING, SERVING } phase;
        int64_t at;
    } merger;
} round_state;

static int64_t stage_room(const cs_domains *domains)
{
    return cs_round_up(domains->window_bytes, CS_CACHE_LINE) + cs_coverage_room(domains->window_bytes) +
           cs_round_up(domains->mate_count * (int64_t)sizeof(cs_inlet), CS_CACHE_LINE);
}

static bool has_mergers(const cs_domains *domains)
{
    return domains->mate_count > 1 && domains->mate_count < domains->members;
}

int64_t cs_rounds_room(const cs_domains *domains)
{
    return CS_CARRIER_ROOM + LARGEST_SLOT + (has_mergers(domains) ? 2 : 1) * stage_room(domains);
}

static cs_stage start_stage(const cs_domains *domains, char *room)
{
    char *bits = room + cs_round_up(domains->window_bytes, CS_CACHE_LINE);
    return (cs_stage){.bytes = room,
                      .coverage.bits = (uint64_t *)bits,
                      .inlets = (cs_inlet *)(bits + cs_coverage_room(domains->window_bytes))};
}

void cs_rounds_start(cs_rounds *rounds, const cs_call *call, cs_domains domains, cs_parcel_errand errand,
                     char *room)
{
    *rounds = (cs_rounds){.call = call,
                          .domains = domains,
                          .errand = errand,
                          .carrier = cs_carrier_start(call->access->file->comm, room),
                          .own_parcel = (cs_parcel *)(room + CS_CARRIER_ROOM),
                          .conflict = INT64_MAX};
    room += CS_CARRIER_ROOM + LARGEST_SLOT;
    rounds->held = start_stage(&domains, room);
    if (has_mergers(&domains))
        rounds->merged = start_stage(&domains, room + stage_room(&domains));
    /* With more mates, a rank has less for each in a round, and needs more slots to reach them all at once.
     */
    int64_t slot_bytes = LARGEST_SLOT;
    while (slot_bytes > CS_LEAST_PARCEL && CS_RING_BYTES / slot_bytes < 2 * (int64_t)domains.mate_count)
        slot_bytes /= 2;
    rounds->cut = (cs_cut){slot_bytes, (int)(CS_RING_BYTES / slot_bytes)};
    if (domains.mate_count > 1)
        rounds->ring = cs_workspace_cut_ring(call->workspace, rounds->cut);
}

static int64_t window_of_turn(const round_state *round, int turn)
{
    return round->first_window + (turn + round->rotation) % round->rounds->domains.aggregators;
}

static bool is_merged(const cs_domains *domains, int64_t window)
{
    return cs_domains_holder(domains, window) != cs_domains_aggregator(domains, window);
}

/* Before a merger can ask for a window's data it must hear what its whole crew needs, so a read passes twice.
 */
static cs_parcel_errand first_errand(const cs_rounds *rounds, int64_t window)
{
    return rounds->errand == CS_TO_READ && is_merged(&rounds->domains, window) ? CS_TO_MARK : rounds->errand;
}

static void seek_contribution(round_state *round, int turn)
{
    const cs_domains *domains = &round->rounds->domains;
    const cs_access *access = round->rounds->call->access;
    while (turn < domains->aggregators &&
           !cs_domains_member_touches(domains, window_of_turn(round, turn), domains->self))
        turn++;
    round->contributor.turn = turn;
    if (turn == domains->aggregators)
        return;
    const int64_t window = round->contributor.window = window_of_turn(round, turn);
    round->contributor.errand = first_errand(round->rounds, window);
    round->contributor.first = access->start + cs_access_bytes_before(access, window * domains->window_bytes);
    round->contributor.at = round->contributor.first;
    round->contributor.end =
        access->start + cs_access_bytes_before(access, (window + 1) * domains->window_bytes);
    round->contributor.parcels = 0;
}

static void describe_next(const round_state *round, cs_parcel *parcel, int64_t room)
{
    const cs_rounds *rounds = round->rounds;
    cs_parcel_of_view(parcel, room, round->contributor.errand, &rounds->call->access->file->view,
                      round->contributor.at, round->contributor.end,
                      round->contributor.window * rounds->domains.window_bytes);
}

static void pack_own(const cs_access *access, cs_parcel *parcel)
{
    if (parcel->errand == CS_TO_WRITE && parcel->bytes)
        cs_pack(access->memory, parcel->stream - access->start, parcel->bytes, cs_parcel_data(parcel));
}

static void unpack_own(const cs_call *call, cs_parcel *parcel)
{
    if (parcel->errand == CS_TO_READ && parcel->bytes)
        cs_deliver(call, call->access->memory, parcel->stream - call->access->start, parcel->bytes,
                   cs_parcel_data(parcel));
}

static void advance(round_state *round, int64_t bytes, bool was_last)
{
    round->contributor.at += bytes;
    round->contributor.parcels++;
    if (was_last && round->contributor.errand == round->rounds->errand) {
        seek_contribution(round, round->contributor.turn + 1);
    } else if (was_last) {
        round->contributor.errand = round->rounds->errand;
        round->contributor.at = round->contributor.first;
    }
}

static bool contribute_to_self(round_state *round)
{
    cs_rounds *rounds = round->rounds;
    const cs_access *access = rounds->call->access;
    cs_stage *stage =
        is_merged(&rounds->domains, round->contributor.window) ? &rounds->merged : &rounds->held;
    cs_inlet *inlet = &stage->inlets[rounds->domains.crews[rounds->domains.self].place];
    if (stage->window != round->contributor.window || !inlet->is_due)
        return false;
    cs_parcel *parcel = rounds->own_parcel;
    describe_next(round, parcel, LARGEST_SLOT);
    if (parcel->bytes && cs_block_is_dense(access->memory) && !cs_outgrows_cache(rounds->call)) {
        cs_stage_serve(rounds, stage, parcel, cs_block_at(access->memory, parcel->stream - access->start));
    } else {
        pack_own(access, parcel);
        cs_stage_serve(rounds, stage, parcel, cs_parcel_data(parcel));
        unpack_own(rounds->call, parcel);
    }
    inlet->is_due = !parcel->is_last;
    stage->near -= parcel->is_last;
    advance(round, parcel->bytes, parcel->is_last);
    return true;
}

static bool contribute_to_mate(round_state *round)
{
    const cs_rounds *rounds = round->rounds;
    const int64_t window = round->contributor.window;
    const int slot = cs_stage_slot(rounds, window, round->contributor.parcels);
    if (!cs_ring_shows(rounds->ring, slot, 0))
        return false;
    cs_parcel *parcel = (cs_parcel *)cs_ring_slot(rounds->ring, rounds->cut, slot);
    describe_next(round, parcel, rounds->cut.bytes);
    const cs_access *access = rounds->call->access;
    if (parcel->errand == CS_TO_WRITE && parcel->bytes)
        cs_fill(rounds->call->workspace, access->memory, parcel->stream - access->start, parcel->bytes,
                cs_parcel_data(parcel));
    round->contributor.unanswered += parcel->errand == CS_TO_READ;
    advance(round, parcel->bytes, parcel->is_last);
    cs_ring_set(rounds->ring, slot, cs_stage_stamp(rounds, window));
    return true;
}

static bool contribute_by_carrier(round_state *round, int aggregator)
{
    cs_parcel *parcel = cs_carrier_blank(&round->rounds->carrier);
    if (!parcel)
        return false;
    describe_next(round, parcel, CS_BAG_BYTES);
    pack_own(round->rounds->call->access, parcel);
    advance(round, parcel->bytes, parcel->is_last);
    cs_carrier_send(&round->rounds->carrier, aggregator);
    return true;
}

static bool contribute(round_state *round)
{
    const cs_domains *domains = &round->rounds->domains;
    if (round->contributor.turn == domains->aggregators)
        return false;
    const int holder = cs_domains_holder(domains, round->contributor.window);
    if (holder == domains->self)
        return contribute_to_self(round);
    return cs_domains_in_crew(domains, holder) ? contribute_to_mate(round)
                                               : contribute_by_carrier(round, holder);
}

static bool take_answers(round_state *round)
{
    cs_rounds *rounds = round->rounds;
    const int before = round->contributor.unanswered;
    for (int slot = 0; round->contributor.unanswered && slot < rounds->cut.slots; slot++) {
        if (cs_ring_shows(rounds->ring, slot, CS_ANSWERED)) {
            unpack_own(rounds->call, (cs_parcel *)cs_ring_slot(rounds->ring, rounds->cut, slot));
            cs_ring_set(rounds->ring, slot, 0);
            round->contributor.unanswered--;
        }
    }
    /* A rank with mates sends messages only as a merger. */
    cs_parcel *parcel = cs_carrier_returned(&rounds->carrier);
    if (parcel && rounds->domains.mate_count == 1)
        unpack_own(rounds->call, parcel);
    else if (parcel && parcel->errand == CS_TO_READ)
        cs_parcel_scatter(parcel, cs_parcel_data(parcel), rounds->merged.bytes, NULL);
    return parcel || round->contributor.unanswered != before;
}

static void seek_merge(round_state *round, int turn)
{
    cs_rounds *rounds = round->rounds;
    const cs_domains *domains = &rounds->domains;
    for (; turn < domains->aggregators; turn++) {
        const int64_t window = window_of_turn(round, turn);
        if (is_merged(domains, window) && cs_domains_holder(domains, window) == domains->self &&
            cs_domains_crew_touches(domains, window, domains->mates[0])) {
            cs_stage_open(rounds, &rounds->merged, window);
            break;
        }
    }
    round->merger.turn = turn;
    round->merger.phase = GATHERING;
    round->merger.at = 0;
}

static bool forward(round_state *round)
{
    cs_rounds *rounds = round->rounds;
    cs_parcel *parcel = cs_carrier_blank(&rounds->carrier);
    if (!parcel)
        return false;
    cs_parcel_of_coverage(parcel, CS_BAG_BYTES, rounds->errand, &rounds->merged.coverage, &round->merger.at);
    if (rounds->errand == CS_TO_WRITE)
        cs_parcel_gather(parcel, cs_parcel_data(parcel), rounds->merged.bytes);
    const bool was_last = parcel->is_last;
    cs_carrier_send(&rounds->carrier, cs_domains_aggregator(&rounds->domains, rounds->merged.window));
    if (was_last && rounds->errand == CS_TO_READ)
        round->merger.phase = AWAITING;
    else if (was_last)
        seek_merge(round, round->merger.turn + 1);
    return true;
}

static bool merge(round_state *round)
{
    cs_rounds *rounds = round->rounds;
    if (round->merger.turn == rounds->domains.aggregators)
        return false;
    if (round->merger.phase == FORWARDING)
        return forward(round);
    if (round->merger.phase == AWAITING) {
        if (!cs_carrier_all_returned(&rounds->carrier))
            return false;
        cs_stage_expect_mates(rounds, &rounds->merged);
        round->merger.phase = SERVING;
    }
    if (rounds->merged.near)
        return cs_stage_serve_mates(rounds, &rounds->merged);
    if (round->merger.phase == GATHERING)
        round->merger.phase = FORWARDING;
    else
        seek_merge(round, round->merger.turn + 1);
    return true;
}

static bool is_over(round_state *round)
{
    cs_rounds *rounds = round->rounds;
    const int turns = rounds->domains.aggregators;
    return round->contributor.turn == turns && !round->contributor.unanswered &&
           round->merger.turn == turns && !rounds->held.near && !rounds->held.distant &&
           cs_carrier_all_returned(&rounds->carrier) && cs_carrier_has_answered(&rounds->carrier);
}

void cs_round_run(cs_rounds *rounds, int64_t first_window)
{
    const cs_domains *domains = &rounds->domains;
    /* Walks start at different windows, so that not all call on one aggregator at once. Only mergers need one
     * order. */
    round_state round = {rounds, first_window,
                         .rotation = has_mergers(domains) ? domains->mates[0] : domains->self};
    for (int64_t window = first_window; window < first_window + domains->aggregators; window++)
        if (cs_domains_aggregator(domains, window) == domains->self)
            cs_stage_open(rounds, &rounds->held, window);
    seek_contribution(&round, 0);
    seek_merge(&round, has_mergers(domains) ? 0 : domains->aggregators);
    for (unsigned pauses = 0; !is_over(&round);) {
        bool moved = contribute(&round);
        moved |= take_answers(&round);
        moved |= cs_stage_serve_mates(rounds, &rounds->held);
        moved |= cs_stage_serve_distant(rounds);
        moved |= merge(&round);
        if (moved)
            pauses = 0;
        else
            cs_pause(&pauses);
    }
}
