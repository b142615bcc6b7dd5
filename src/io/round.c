#include "io/round.h"

#include "io/contributor.h"
#include "io/merger.h"
#include "io/stage.h"

static int64_t stage_room(const cs_domains *domains)
{
    return cs_round_up(domains->window_bytes, CS_CACHE_LINE) + cs_coverage_room(domains->window_bytes) +
           cs_round_up(domains->mate_count * (int64_t)sizeof(cs_inlet), CS_CACHE_LINE);
}

int64_t cs_rounds_room(const cs_domains *domains)
{
    return CS_CARRIER_ROOM + CS_LARGEST_SLOT +
           (cs_domains_have_mergers(domains) ? 2 : 1) * stage_room(domains);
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
                          .carrier = cs_carrier_start(call->channel, room),
                          .own_parcel = (cs_parcel *)(room + CS_CARRIER_ROOM),
                          .conflict = INT64_MAX};
    room += CS_CARRIER_ROOM + CS_LARGEST_SLOT;
    rounds->held = start_stage(&domains, room);
    if (cs_domains_have_mergers(&domains))
        rounds->merged = start_stage(&domains, room + stage_room(&domains));
    /* With more mates, a rank has less for each in a round, and needs more slots to reach them all at once.
     */
    int64_t slot_bytes = CS_LARGEST_SLOT;
    while (slot_bytes > CS_LEAST_PARCEL && CS_RING_BYTES / slot_bytes < 2 * (int64_t)domains.mate_count)
        slot_bytes /= 2;
    rounds->cut = (cs_cut){slot_bytes, (int)(CS_RING_BYTES / slot_bytes)};
    if (domains.mate_count > 1)
        rounds->ring = cs_workspace_cut_ring(call->workspace, rounds->cut);
}

static bool has_nothing_under_way(cs_rounds *rounds)
{
    return !rounds->held.near && !rounds->held.distant && cs_carrier_all_returned(&rounds->carrier) &&
           cs_carrier_has_answered(&rounds->carrier);
}

/* The others can work on what they are sent while this rank is in the kernel. */
static void write_last_window(cs_contributor *contributor)
{
    cs_rounds *rounds = contributor->rounds;
    if (rounds->errand != CS_TO_WRITE || !rounds->held.coverage.marked)
        return;
    while (cs_contributor_send(contributor))
        continue;
    cs_stage_write(rounds);
}

void cs_round_run(cs_rounds *rounds, int64_t first_window)
{
    const cs_domains *domains = &rounds->domains;
    /* Walks start at different windows, so that not all call on one aggregator at once, and on one node each
     * ends at the rank's own. Only mergers need one order. */
    rounds->rotation = cs_domains_have_mergers(domains) ? domains->mates[0] : domains->self + 1;
    rounds->first_window = first_window;
    cs_contributor contributor = cs_contributor_start(rounds);
    write_last_window(&contributor);
    for (int64_t window = first_window; window < first_window + domains->aggregators; window++)
        if (cs_domains_aggregator(domains, window) == domains->self)
            cs_stage_open(rounds, &rounds->held, window);
    cs_merger merger = cs_merger_start(rounds);
    unsigned pauses = 0;
    while (!cs_contributor_is_done(&contributor) || !cs_merger_is_done(&merger) ||
           !has_nothing_under_way(rounds)) {
        bool moved = cs_contributor_send(&contributor);
        moved |= cs_contributor_take_answers(&contributor);
        moved |= cs_merger_take_answers(&merger);
        moved |= cs_stage_serve_mates(rounds, &rounds->held);
        moved |= cs_stage_serve_distant(rounds);
        moved |= cs_merger_advance(&merger);
        if (moved)
            pauses = 0;
        else
            cs_pause(&pauses);
    }
}
