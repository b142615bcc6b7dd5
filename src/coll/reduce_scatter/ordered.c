/* Rank-ordered reduce-scatter. Chunk by chunk, every rank sends each block straight to its owner, lowest
 * owner first, and reduces what it is sent from the highest rank down. The ranks fall into a pipeline, so all
 * links are busy.
 *
 * Serves:  any layout and operation, non-commutative ones too; any number of ranks and nodes; in place or
 *          not.
 * Cost:    p - 1 messages for each chunk of 256 KiB, each byte moved once; at most 9 MiB of scratch memory,
 *          or eight elements where one is larger than a chunk.
 * Best at: large blocks between nodes, and wherever the bits must not depend on the placement of ranks.
 */
#include "coll/algorithm.h"
#include "coll/common/local_reduce.h"
#include "coll/common/staging.h"

enum { IN_FLIGHT = 8 };

typedef struct {
    const cs_call *call;
    int64_t offset, chunk;
    cs_in_flight out, in;
    int next_owner;   /* counts up */
    int next_sender;  /* counts down */
    int next_operand; /* follows it */
} step;

/* Returns whether any sending is left. */
static bool keep_sending(step *at)
{
    const cs_team *team = at->call->channel->team;
    const int end = team->remote.first + team->remote.size;
    while (cs_in_flight_complete(&at->out))
        continue;
    for (; at->next_owner < end && cs_in_flight_has_space(&at->out); at->next_owner++) {
        const cs_block *block = cs_flow_block(&at->call->send, at->next_owner);
        const int64_t bytes = cs_min(at->chunk, block->bytes - at->offset);
        if (at->next_owner != team->member && bytes > 0)
            cs_in_flight_send(&at->out, at->next_owner, block, at->offset, bytes, false);
    }
    return at->next_owner < end || !cs_in_flight_is_empty(&at->out);
}

/* Returns whether any operand is left. */
static bool keep_reducing(step *at, cs_local_reduce *reduce)
{
    const cs_team *team = at->call->channel->team;
    for (; at->next_operand >= team->remote.first; at->next_operand--) {
        for (; at->next_sender >= team->remote.first && cs_in_flight_has_space(&at->in); at->next_sender--)
            if (at->next_sender != team->member)
                cs_in_flight_receive(&at->in, at->next_sender, NULL, at->offset, reduce->bytes);
        const char *operand = NULL;
        if (at->next_operand != team->member && !(operand = cs_in_flight_complete(&at->in)))
            return true;
        cs_local_reduce_add(reduce, operand);
    }
    return false;
}

static bool progress(step *at, cs_local_reduce *reduce)
{
    const bool is_sending = keep_sending(at);
    return !(reduce && keep_reducing(at, reduce)) && !is_sending;
}

static void run_step(step *at)
{
    const cs_group peers = at->call->channel->team->remote;
    const int64_t bytes = cs_min(at->chunk, at->call->receive.bytes - at->offset);
    at->next_owner = peers.first;
    at->next_sender = at->next_operand = peers.first + peers.size - 1;
    cs_local_reduce reduce;
    if (bytes > 0)
        reduce = cs_local_reduce_begin(at->call, at->offset, bytes, false);
    CS_WAIT(CS_WAIT_LIBRARY, NULL, progress(at, bytes > 0 ? &reduce : NULL));
    if (bytes > 0)
        cs_local_reduce_end(&reduce);
}

static void run(const cs_call *call, const int64_t *parameters)
{
    (void)parameters;
    step at;
    at.call = call;
    at.chunk = cs_chunk_size(call, cs_min(call->agreed.largest, CS_CHUNK_BYTES));
    cs_staging_queue(&at.out, call, CS_SENDING, IN_FLIGHT, at.chunk);
    cs_staging_queue(&at.in, call, CS_RECEIVING, IN_FLIGHT, at.chunk);
    for (at.offset = 0; at.offset < call->agreed.largest; at.offset += at.chunk)
        run_step(&at);
}

static double cost(const cs_case *given)
{
    return cs_model_direct(given, IN_FLIGHT);
}

const cs_algorithm cs_algorithm_ordered = {
    .offer = {.name = "ordered",
              .serves = CS_SERVES_REDUCE_SCATTERS,
              .help = "every block goes straight to its owner, who combines in rank order"},
    .barred_by = CS_NO_STAGING,
    .prepare = cs_staging_prepare,
    .run = run,
    .cost = cost,
};
