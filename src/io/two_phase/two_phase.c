/* Two-phase access. Round by round, each aggregator holds one window of the file. Ranks hand it their bytes
 * through shared memory, merged on each node before they cross the network, and it makes the few long system
 * calls.
 *
 * Serves:  views that do not overlap themselves; any layout in memory; any number of ranks and nodes.
 * Cost:    a round for every `aggregators` windows that hold data; in each, between nodes, a message from
 *          each node to each aggregator, and there or for a sparse access one small reduction; a system call
 *          for each run of the merged accesses, or for each window in a read; 2.5 MiB and two windows of
 *          scratch memory.
 * Best at: short pieces that interleave between ranks.
 */
#include "io/two_phase/two_phase.h"

#include "agree/agreement.h"
#include "agree/service.h"
#include "call/describe.h"
#include "io/access_range.h"
#include "io/two_phase/aggregator.h"
#include "io/two_phase/round.h"
#include "trace/trace.h"

enum { AGGREGATORS, BUFFER_BYTES };

/* When ranks synchronize, all learn the minimum of each. */
typedef struct {
    int64_t next_window; /* INT64_MAX: none */
    int64_t conflict;
    int64_t is_ok;
} round_status;

static int64_t next_window_from(const cs_two_phase *state, int64_t window)
{
    const cs_access *access = state->call->access;
    const int64_t done = cs_access_bytes_before(access, window * state->domains.window_bytes);
    return done == access->bytes
               ? INT64_MAX
               : cs_view_locate(&access->file->view, access->start + done) / state->domains.window_bytes;
}

/* The error goes to the ranks whose bytes the aggregator held. */
static void share_failures(const cs_call *call, cs_failure own)
{
    cs_access *access = call->access;
    cs_failure *failures = cs_describe_spare_scratch(call);
    cs_service_allgather(call->channel, &own, sizeof own, failures);
    for (const cs_failure *failure = failures; failure < failures + call->channel->team->size; failure++) {
        const int64_t before = cs_access_bytes_before(access, failure->low);
        if (failure->error && before < cs_min(access->moved, cs_access_bytes_before(access, failure->high))) {
            access->moved = before;
            access->error = (int)failure->error;
        }
    }
}

static int64_t synchronize(cs_two_phase *state, int64_t next_window)
{
    const cs_failure failure = state->failure;
    round_status all = {next_window, state->conflict, !failure.error};
    state->failure.error = 0;
    cs_agree_reduce(state->call->channel, &all, sizeof all / sizeof(int64_t), MPI_INT64_T, MPI_MIN);
    if (!all.is_ok)
        share_failures(state->call, failure);
    state->conflict = all.conflict;
    return all.next_window;
}

/* A window's size follows from the gathered ranges, so `prepare` cannot allocate it. False on all ranks where
 * one has no memory. */
static bool start(cs_two_phase *state, const cs_call *call, cs_opcode opcode, cs_hints hints)
{
    const cs_team *team = call->channel->team;
    const cs_file *file = call->access->file;
    cs_workspace *workspace = call->workspace;
    hints.stripe_bytes = cs_access_range_stripe(file);
    cs_domains domains = {0};
    int able = cs_buffer_reserve(&workspace->scratch, cs_domains_bytes(team->size, cs_world.nodes));
    if (able) {
        domains = cs_domains_lay_out(file->ranges, team->world_ranks, cs_world.node_of, team->size,
                                     cs_world.nodes, team->member, hints, workspace->scratch.start);
        able = cs_buffer_reserve(&workspace->staging, cs_two_phase_scratch_bytes(&domains));
    }
    cs_agree_reduce(call->channel, &able, 1, MPI_INT, MPI_LAND);
    if (able)
        cs_two_phase_start(state, call, domains, opcode, workspace->staging.start);
    return able;
}

static bool run_rounds(const cs_call *call, cs_opcode opcode, cs_hints hints)
{
    cs_two_phase state;
    if (!start(&state, call, opcode, hints))
        return false;
    const cs_domains *domains = &state.domains;
    const bool syncs_each_round = !cs_domains_rounds_may_overlap(domains);
    const int64_t end = domains->low < domains->high ? (domains->high - 1) / domains->window_bytes + 1 : 0;
    for (int64_t window = domains->low / domains->window_bytes; window < end;) {
        cs_round_run(&state, window);
        window += domains->aggregators;
        if (syncs_each_round)
            window = synchronize(&state, next_window_from(&state, window));
    }
    /* No rank returns before its bytes are written. */
    if (opcode == CS_TO_WRITE)
        cs_aggregator_write(&state);
    if (opcode == CS_TO_WRITE || !syncs_each_round)
        synchronize(&state, INT64_MAX);
    call->access->conflict = state.conflict == INT64_MAX ? -1 : state.conflict;
    return true;
}

bool cs_two_phase_find_conflict(const cs_call *call)
{
    return run_rounds(call, CS_TO_MARK, (cs_hints){0});
}

static void run(const cs_call *call, const int64_t *parameters)
{
    cs_access *access = call->access;
    cs_access_range_gather(call);
    cs_hints hints = access->file->ranges[0].hints;
    if (parameters[AGGREGATORS])
        hints.aggregators = parameters[AGGREGATORS];
    if (parameters[BUFFER_BYTES])
        hints.buffer_bytes = parameters[BUFFER_BYTES];
    access->moved = access->bytes;
    static const cs_choice no_memory = {"library", "two_phase cannot serve: a rank has no memory for it"};
    access->declined = run_rounds(call, access->writes ? CS_TO_WRITE : CS_TO_READ, hints) ? NULL : &no_memory;
}

const cs_algorithm cs_algorithm_two_phase = {
    .offer =
        {.name = "two_phase",
         .serves = CS_SERVES_FILES,
         .help = "aggregators merge the ranks' pieces, and access the file in long runs",
         .parameters =
             {[AGGREGATORS] = {"aggregators", 0, 1 << 20, 0,
                               "ranks that access the file; 0: the hint cb_nodes, else automatic"},
              [BUFFER_BYTES] =
                  {"buffer_bytes", 0, 1 << 30, 0,
                   "an aggregator's share of a round; 0: the hint cb_buffer_size, else 1 MiB or a stripe"}}},
    .barred_by = CS_VIEW_OVERLAPS | CS_NO_AGGREGATION,
    .is_preferred = true,
    .finds_conflicts = true,
    .run = run,
};
