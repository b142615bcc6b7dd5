#include "io/merger.h"

#include "io/stage.h"

static void seek_merge(cs_merger *merger, int turn)
{
    cs_rounds *rounds = merger->rounds;
    const cs_domains *domains = &rounds->domains;
    for (; turn < domains->aggregators; turn++) {
        const int64_t window = cs_window_of_turn(merger->rounds, turn);
        if (cs_domains_is_merged(domains, window) && cs_domains_holder(domains, window) == domains->self &&
            cs_domains_crew_touches(domains, window, domains->mates[0])) {
            cs_stage_open(rounds, &rounds->merged, window);
            break;
        }
    }
    merger->turn = turn;
    merger->phase = CS_MERGER_GATHERING;
    merger->at = 0;
}

cs_merger cs_merger_start(cs_rounds *rounds)
{
    cs_merger merger = {.rounds = rounds};
    seek_merge(&merger, cs_domains_have_mergers(&rounds->domains) ? 0 : rounds->domains.aggregators);
    return merger;
}

static bool forward(cs_merger *merger)
{
    cs_rounds *rounds = merger->rounds;
    cs_parcel *parcel = cs_carrier_blank(&rounds->carrier);
    if (!parcel)
        return false;
    cs_parcel_of_coverage(parcel, CS_BAG_BYTES, rounds->errand, &rounds->merged.coverage, &merger->at);
    if (rounds->errand == CS_TO_WRITE)
        cs_parcel_gather(parcel, cs_parcel_data(parcel), rounds->merged.bytes);
    const bool was_last = parcel->is_last;
    cs_carrier_send(&rounds->carrier, cs_domains_aggregator(&rounds->domains, rounds->merged.window));
    if (was_last && rounds->errand == CS_TO_READ)
        merger->phase = CS_MERGER_AWAITING;
    else if (was_last)
        seek_merge(merger, merger->turn + 1);
    return true;
}

bool cs_merger_advance(cs_merger *merger)
{
    cs_rounds *rounds = merger->rounds;
    if (cs_merger_is_done(merger))
        return false;
    if (merger->phase == CS_MERGER_FORWARDING)
        return forward(merger);
    if (merger->phase == CS_MERGER_AWAITING) {
        if (!cs_carrier_all_returned(&rounds->carrier))
            return false;
        cs_stage_expect_mates(rounds, &rounds->merged);
        merger->phase = CS_MERGER_SERVING;
    }
    if (rounds->merged.near)
        return cs_stage_serve_mates(rounds, &rounds->merged);
    if (merger->phase == CS_MERGER_GATHERING)
        merger->phase = CS_MERGER_FORWARDING;
    else
        seek_merge(merger, merger->turn + 1);
    return true;
}

bool cs_merger_take_answers(cs_merger *merger)
{
    cs_rounds *rounds = merger->rounds;
    cs_parcel *parcel = rounds->domains.mate_count > 1 ? cs_carrier_returned(&rounds->carrier) : NULL;
    if (parcel && parcel->errand == CS_TO_READ)
        cs_parcel_scatter(parcel, cs_parcel_data(parcel), rounds->merged.bytes, NULL);
    return parcel != NULL;
}
