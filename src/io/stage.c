#include "io/stage.h"

#include <errno.h>

#include "coll/fill.h"
#include "io/descriptor.h"

void cs_stage_expect_mates(const cs_rounds *rounds, cs_stage *stage)
{
    const cs_domains *domains = &rounds->domains;
    for (int place = 0; place < domains->mate_count; place++) {
        stage->inlets[place].is_due =
            cs_domains_member_touches(domains, stage->window, domains->mates[place]);
        stage->near += stage->inlets[place].is_due;
    }
}

void cs_stage_open(const cs_rounds *rounds, cs_stage *stage, int64_t window)
{
    const cs_domains *domains = &rounds->domains;
    const int64_t start = window * domains->window_bytes;
    cs_coverage_start(&stage->coverage, cs_max(0, domains->low - start),
                      cs_min(domains->window_bytes, domains->high - start));
    memset(stage->inlets, 0, (size_t)domains->mate_count * sizeof *stage->inlets);
    stage->window = window;
    stage->is_loaded = stage == &rounds->merged;
    cs_stage_expect_mates(rounds, stage);
    for (int index = 0; stage == &rounds->held && index < domains->members; index++) {
        const int leader = domains->order[index];
        if (domains->crews[leader].place > 0)
            break;
        stage->distant +=
            !cs_domains_in_crew(domains, leader) && cs_domains_crew_touches(domains, window, leader);
    }
}

/* A rank keeps one range from meeting to meeting, so the bytes between two failures count as lost too. */
static void fail(cs_rounds *rounds, int64_t low, int64_t high, int error)
{
    if (!rounds->failure.error)
        rounds->failure = (cs_failure){.low = low, .error = error};
    rounds->failure.high = high;
}

/* A read takes the holes along: they are only looked at. */
static void load(cs_rounds *rounds, cs_stage *stage)
{
    if (stage->is_loaded)
        return;
    const cs_domains *domains = &rounds->domains;
    const int64_t start = stage->window * domains->window_bytes;
    const int64_t low = cs_max(start, domains->low),
                  high = cs_min(start + domains->window_bytes, domains->high);
    int error = EIO; /* stays where the file has shrunk during the call */
    const int64_t reached = low + cs_descriptor_transfer(rounds->call->access, stage->bytes + (low - start),
                                                         high - low, low, &error);
    if (reached < high) {
        memset(stage->bytes + (reached - start), 0, (size_t)(high - reached));
        fail(rounds, reached, high, error);
    }
    stage->is_loaded = true;
}

void cs_stage_serve(cs_rounds *rounds, cs_stage *stage, const cs_parcel *parcel, char *data)
{
    if (!parcel->bytes)
        return;
    if (parcel->errand == CS_TO_READ) {
        load(rounds, stage);
        cs_parcel_gather(parcel, data, stage->bytes);
        return;
    }
    cs_parcel_scatter(parcel, data, parcel->errand == CS_TO_WRITE ? stage->bytes : NULL, &stage->coverage);
    if (rounds->errand != CS_TO_READ && stage->coverage.twice != INT64_MAX)
        rounds->conflict =
            cs_min(rounds->conflict, stage->window * rounds->domains.window_bytes + stage->coverage.twice);
}

static void answer_in_slot(cs_rounds *rounds, cs_stage *stage, cs_parcel *parcel)
{
    load(rounds, stage);
    const cs_filling filling =
        cs_filling_begin(rounds->call->workspace, cs_parcel_data(parcel), parcel->bytes);
    cs_parcel_gather(parcel, filling.room, stage->bytes);
    cs_filling_end(&filling);
}

bool cs_stage_serve_mates(cs_rounds *rounds, cs_stage *stage)
{
    const cs_domains *domains = &rounds->domains;
    const uint64_t stamp = cs_stage_stamp(rounds, stage->window);
    bool served = false;
    for (int place = 0; stage->near && place < domains->mate_count; place++) {
        cs_inlet *inlet = &stage->inlets[place];
        if (!inlet->is_due || domains->mates[place] == domains->self)
            continue;
        cs_ring *ring = cs_segment_at((cs_spot)domains->reaches[domains->mates[place]].ring);
        const int slot = cs_stage_slot(rounds, stage->window, inlet->parcels);
        if (!cs_ring_shows(ring, slot, stamp))
            continue;
        cs_parcel *parcel = (cs_parcel *)cs_ring_slot(ring, rounds->cut, slot);
        if (parcel->errand == CS_TO_READ && parcel->bytes)
            answer_in_slot(rounds, stage, parcel);
        else
            cs_stage_serve(rounds, stage, parcel, cs_parcel_data(parcel));
        inlet->parcels++;
        inlet->is_due = !parcel->is_last;
        stage->near -= parcel->is_last;
        cs_ring_set(ring, slot, parcel->errand == CS_TO_READ ? CS_ANSWERED : 0);
        served = true;
    }
    return served;
}

bool cs_stage_serve_distant(cs_rounds *rounds)
{
    cs_parcel *parcel = rounds->held.distant ? cs_carrier_receive(&rounds->carrier) : NULL;
    if (!parcel)
        return false;
    cs_stage_serve(rounds, &rounds->held, parcel, cs_parcel_data(parcel));
    rounds->held.distant -= parcel->is_last;
    cs_carrier_answer(&rounds->carrier);
    return true;
}

void cs_stage_write(cs_rounds *rounds)
{
    cs_stage *stage = &rounds->held;
    const int64_t start = stage->window * rounds->domains.window_bytes;
    if (!stage->coverage.marked)
        return;
    for (int64_t at = 0, bytes; (bytes = cs_coverage_next_run(&stage->coverage, &at)); at += bytes) {
        int error = 0;
        const int64_t written =
            cs_descriptor_transfer(rounds->call->access, stage->bytes + at, bytes, start + at, &error);
        if (error) {
            fail(rounds, start + at + written, start + stage->coverage.high, error);
            break;
        }
    }
    stage->coverage.marked = 0;
}
