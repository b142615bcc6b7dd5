#include "io/two_phase/aggregator.h"

#include <errno.h>

#include "io/posix.h"
#include "transport/shm/copy_in.h"

void cs_aggregator_expect_local(const cs_two_phase *state, cs_aggregator *aggregator)
{
    const cs_domains *domains = &state->domains;
    for (int place = 0; place < domains->local_size; place++) {
        aggregator->sources[place].is_due =
            cs_domains_member_touches(domains, aggregator->window, domains->local_peers[place]);
        aggregator->near += aggregator->sources[place].is_due;
    }
}

void cs_aggregator_open(const cs_two_phase *state, cs_aggregator *aggregator, int64_t window)
{
    const cs_domains *domains = &state->domains;
    const int64_t start = window * domains->window_bytes;
    cs_coverage_start(&aggregator->coverage, cs_max(0, domains->low - start),
                      cs_min(domains->window_bytes, domains->high - start));
    memset(aggregator->sources, 0, (size_t)domains->local_size * sizeof *aggregator->sources);
    aggregator->window = window;
    aggregator->is_loaded = aggregator == &state->merged;
    cs_aggregator_expect_local(state, aggregator);
    for (int index = 0; aggregator == &state->held && index < domains->members; index++) {
        const int leader = domains->order[index];
        if (domains->groups[leader].place > 0)
            break;
        aggregator->distant +=
            !cs_domains_is_local(domains, leader) && cs_domains_group_touches(domains, window, leader);
    }
}

/* A rank keeps one range from meeting to meeting, so the bytes between two failures count as lost too. */
static void fail(cs_two_phase *state, int64_t low, int64_t high, int error)
{
    if (!state->failure.error)
        state->failure = (cs_failure){.low = low, .error = error};
    state->failure.high = high;
}

/* A read takes the holes along: they are only looked at. */
static void load(cs_two_phase *state, cs_aggregator *aggregator)
{
    if (aggregator->is_loaded)
        return;
    const cs_domains *domains = &state->domains;
    const int64_t start = aggregator->window * domains->window_bytes;
    const int64_t low = cs_max(start, domains->low),
                  high = cs_min(start + domains->window_bytes, domains->high);
    int error = EIO; /* stays where the file has shrunk during the call */
    const int64_t reached = low + cs_posix_transfer(state->call->access, aggregator->bytes + (low - start),
                                                    high - low, low, &error);
    if (reached < high) {
        memset(aggregator->bytes + (reached - start), 0, (size_t)(high - reached));
        fail(state, reached, high, error);
    }
    aggregator->is_loaded = true;
}

void cs_aggregator_serve(cs_two_phase *state, cs_aggregator *aggregator, const cs_fragment *fragment,
                         char *data)
{
    if (!fragment->bytes)
        return;
    if (fragment->opcode == CS_TO_READ) {
        load(state, aggregator);
        cs_fragment_gather(fragment, data, aggregator->bytes);
        return;
    }
    cs_fragment_scatter(fragment, data, fragment->opcode == CS_TO_WRITE ? aggregator->bytes : NULL,
                        &aggregator->coverage);
    if (state->opcode != CS_TO_READ && aggregator->coverage.twice != INT64_MAX)
        state->conflict = cs_min(state->conflict, aggregator->window * state->domains.window_bytes +
                                                      aggregator->coverage.twice);
}

static void answer_in_slot(cs_two_phase *state, cs_aggregator *aggregator, cs_fragment *fragment)
{
    load(state, aggregator);
    const cs_store store =
        cs_store_begin(state->call->workspace, cs_fragment_data(fragment), fragment->bytes);
    cs_fragment_gather(fragment, store.buffer, aggregator->bytes);
    cs_store_end(&store);
}

bool cs_aggregator_serve_local(cs_two_phase *state, cs_aggregator *aggregator)
{
    const cs_domains *domains = &state->domains;
    const uint64_t stamp = cs_aggregator_stamp(state, aggregator->window);
    bool served = false;
    for (int place = 0; aggregator->near && place < domains->local_size; place++) {
        cs_source *source = &aggregator->sources[place];
        if (!source->is_due || domains->local_peers[place] == domains->self)
            continue;
        cs_fifo *fifo = cs_segment_at((cs_shm_offset)domains->ranges[domains->local_peers[place]].fifo);
        const int slot = cs_aggregator_slot(state, aggregator->window, source->fragments);
        if (!cs_fifo_has_stamp(fifo, slot, stamp))
            continue;
        cs_fragment *fragment = (cs_fragment *)cs_fifo_slot(fifo, state->geometry, slot);
        if (fragment->opcode == CS_TO_READ && fragment->bytes)
            answer_in_slot(state, aggregator, fragment);
        else
            cs_aggregator_serve(state, aggregator, fragment, cs_fragment_data(fragment));
        source->fragments++;
        source->is_due = !fragment->is_last;
        aggregator->near -= fragment->is_last;
        cs_fifo_set_stamp(fifo, slot, fragment->opcode == CS_TO_READ ? CS_ANSWERED : 0);
        served = true;
    }
    return served;
}

bool cs_aggregator_serve_remote(cs_two_phase *state)
{
    cs_fragment *fragment = state->held.distant ? cs_remote_receive(&state->remote) : NULL;
    if (!fragment)
        return false;
    cs_aggregator_serve(state, &state->held, fragment, cs_fragment_data(fragment));
    state->held.distant -= fragment->is_last;
    cs_remote_answer(&state->remote);
    return true;
}

void cs_aggregator_write(cs_two_phase *state)
{
    cs_aggregator *aggregator = &state->held;
    const int64_t start = aggregator->window * state->domains.window_bytes;
    if (!aggregator->coverage.marked)
        return;
    for (int64_t at = 0, bytes; (bytes = cs_coverage_next_run(&aggregator->coverage, &at)); at += bytes) {
        int error = 0;
        const int64_t written =
            cs_posix_transfer(state->call->access, aggregator->bytes + at, bytes, start + at, &error);
        if (error) {
            fail(state, start + at + written, start + aggregator->coverage.high, error);
            break;
        }
    }
    aggregator->coverage.marked = 0;
}
