#include "io/contributor.h"

#include "coll/deliver.h"
#include "coll/fill.h"
#include "io/stage.h"

/* Before a merger can ask for a window's data it must hear what its whole crew needs, so a read passes twice.
 */
static cs_parcel_errand first_errand(const cs_rounds *rounds, int64_t window)
{
    return rounds->errand == CS_TO_READ && cs_domains_is_merged(&rounds->domains, window) ? CS_TO_MARK
                                                                                          : rounds->errand;
}

static void seek_contribution(cs_contributor *contributor, int turn)
{
    const cs_domains *domains = &contributor->rounds->domains;
    const cs_access *access = contributor->rounds->call->access;
    while (turn < domains->aggregators &&
           !cs_domains_member_touches(domains, cs_window_of_turn(contributor->rounds, turn), domains->self))
        turn++;
    contributor->turn = turn;
    if (turn == domains->aggregators)
        return;
    const int64_t window = contributor->window = cs_window_of_turn(contributor->rounds, turn);
    contributor->errand = first_errand(contributor->rounds, window);
    contributor->first = access->start + cs_access_bytes_before(access, window * domains->window_bytes);
    contributor->at = contributor->first;
    contributor->end = access->start + cs_access_bytes_before(access, (window + 1) * domains->window_bytes);
    contributor->parcels = 0;
}

cs_contributor cs_contributor_start(cs_rounds *rounds)
{
    cs_contributor contributor = {.rounds = rounds};
    seek_contribution(&contributor, 0);
    return contributor;
}

static void describe_next(const cs_contributor *contributor, cs_parcel *parcel, int64_t room)
{
    const cs_rounds *rounds = contributor->rounds;
    cs_parcel_of_view(parcel, room, contributor->errand, &rounds->call->access->file->view, contributor->at,
                      contributor->end, contributor->window * rounds->domains.window_bytes);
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

static void advance(cs_contributor *contributor, int64_t bytes, bool was_last)
{
    contributor->at += bytes;
    contributor->parcels++;
    if (was_last && contributor->errand == contributor->rounds->errand) {
        seek_contribution(contributor, contributor->turn + 1);
    } else if (was_last) {
        contributor->errand = contributor->rounds->errand;
        contributor->at = contributor->first;
    }
}

static bool contribute_to_self(cs_contributor *contributor)
{
    cs_rounds *rounds = contributor->rounds;
    const cs_access *access = rounds->call->access;
    cs_stage *stage =
        cs_domains_is_merged(&rounds->domains, contributor->window) ? &rounds->merged : &rounds->held;
    cs_inlet *inlet = &stage->inlets[rounds->domains.crews[rounds->domains.self].place];
    if (stage->window != contributor->window || !inlet->is_due)
        return false;
    cs_parcel *parcel = rounds->own_parcel;
    describe_next(contributor, parcel, CS_LARGEST_SLOT);
    if (parcel->bytes && cs_block_is_dense(access->memory)) {
        cs_stage_serve(rounds, stage, parcel, cs_block_at(access->memory, parcel->stream - access->start));
    } else {
        pack_own(access, parcel);
        cs_stage_serve(rounds, stage, parcel, cs_parcel_data(parcel));
        unpack_own(rounds->call, parcel);
    }
    inlet->is_due = !parcel->is_last;
    stage->near -= parcel->is_last;
    advance(contributor, parcel->bytes, parcel->is_last);
    return true;
}

static bool contribute_to_mate(cs_contributor *contributor)
{
    const cs_rounds *rounds = contributor->rounds;
    const int64_t window = contributor->window;
    const int slot = cs_stage_slot(rounds, window, contributor->parcels);
    if (!cs_ring_shows(rounds->ring, slot, 0))
        return false;
    cs_parcel *parcel = (cs_parcel *)cs_ring_slot(rounds->ring, rounds->cut, slot);
    describe_next(contributor, parcel, rounds->cut.bytes);
    const cs_access *access = rounds->call->access;
    if (parcel->errand == CS_TO_WRITE && parcel->bytes)
        cs_fill(rounds->call->workspace, access->memory, parcel->stream - access->start, parcel->bytes,
                cs_parcel_data(parcel));
    contributor->unanswered += parcel->errand == CS_TO_READ;
    advance(contributor, parcel->bytes, parcel->is_last);
    cs_ring_set(rounds->ring, slot, cs_stage_stamp(rounds, window));
    return true;
}

static bool contribute_by_carrier(cs_contributor *contributor, int aggregator)
{
    cs_parcel *parcel = cs_carrier_blank(&contributor->rounds->carrier);
    if (!parcel)
        return false;
    describe_next(contributor, parcel, CS_BAG_BYTES);
    pack_own(contributor->rounds->call->access, parcel);
    advance(contributor, parcel->bytes, parcel->is_last);
    cs_carrier_send(&contributor->rounds->carrier, aggregator);
    return true;
}

bool cs_contributor_send(cs_contributor *contributor)
{
    const cs_domains *domains = &contributor->rounds->domains;
    if (contributor->turn == domains->aggregators)
        return false;
    const int holder = cs_domains_holder(domains, contributor->window);
    if (holder == domains->self)
        return contribute_to_self(contributor);
    return cs_domains_in_crew(domains, holder) ? contribute_to_mate(contributor)
                                               : contribute_by_carrier(contributor, holder);
}

bool cs_contributor_take_answers(cs_contributor *contributor)
{
    cs_rounds *rounds = contributor->rounds;
    const int before = contributor->unanswered;
    for (int slot = 0; contributor->unanswered && slot < rounds->cut.slots; slot++) {
        if (cs_ring_shows(rounds->ring, slot, CS_ANSWERED)) {
            unpack_own(rounds->call, (cs_parcel *)cs_ring_slot(rounds->ring, rounds->cut, slot));
            cs_ring_set(rounds->ring, slot, 0);
            contributor->unanswered--;
        }
    }
    /* A rank with mates sends messages only as a merger. */
    cs_parcel *parcel = rounds->domains.mate_count == 1 ? cs_carrier_returned(&rounds->carrier) : NULL;
    if (parcel)
        unpack_own(rounds->call, parcel);
    return parcel || contributor->unanswered != before;
}
