/* Pipelined ring. Each block's partial result goes once around the ranks and ends at its owner, and every
 * rank adds its operand on the way. Blocks are cut into segments, four of which travel at once, so that a
 * rank combines one while the others move.
 *
 * Serves:  commutative operations within one group; any layout, any number of ranks and nodes, in place or
 *          not.
 * Cost:    p - 1 messages for each segment, all to the next rank, with p - 1 blocks in all; nine segments of
 *          scratch memory.
 * Best at: large blocks, where neighbours in rank share a node.
 */
#include "coll/algorithm.h"
#include "coll/common/copy_out.h"
#include "coll/common/local_reduce.h"
#include "coll/common/routes.h"
#include "coll/common/staging.h"

enum { LANES = 4, SEGMENT_BYTES = 256 * CS_KIB, MOST_SEGMENT_BYTES = 512 * CS_KIB };

/* One segment of every block, on its way around. */
typedef struct {
    int64_t offset;
    char *coming, *leaving;
    MPI_Request requests[2]; /* the receive and the send */
} lane;

typedef struct {
    const cs_call *call;
    int size, self;
    int64_t segment;
    char *operand; /* room to pack this rank's */
} circle;

static const cs_block *block_in(const circle *at, int step)
{
    return cs_flow_block(&at->call->send, cs_ring_block(at->size, at->self, step));
}

static int64_t bytes_in(const circle *at, const lane *way, int step)
{
    return cs_chunk_bytes(block_in(at, step), way->offset, at->segment);
}

static void start_step(const circle *at, lane *way, int step, const char *partial)
{
    const cs_channel *channel = at->call->channel;
    const int64_t coming = bytes_in(at, way, step + 1), leaving = bytes_in(at, way, step);
    way->requests[0] = way->requests[1] = MPI_REQUEST_NULL;
    if (coming)
        cs_p2p_irecv(channel, CS_TAG_DATA, cs_shifted(at->size, at->self, -1), way->coming, coming,
                     &way->requests[0]);
    if (leaving)
        cs_p2p_isend(channel, CS_TAG_DATA, cs_shifted(at->size, at->self, 1), partial, leaving,
                     &way->requests[1]);
}

static bool combines_into_result(const cs_call *call)
{
    return !call->in_place && cs_block_is_dense(call->receive.blocks);
}

static void finish_step(const circle *at, lane *way, int step)
{
    const int64_t bytes = bytes_in(at, way, step + 1);
    const bool last = step == at->size - 2;
    char *partial = way->coming;
    cs_p2p_waitall(&way->requests[0], 1);
    if (bytes)
        cs_combine(at->call,
                   last && combines_into_result(at->call) ? cs_block_at(at->call->receive.blocks, way->offset)
                                                          : partial,
                   cs_packed(block_in(at, step + 1), way->offset, bytes, at->operand), partial, bytes);
    cs_p2p_waitall(&way->requests[1], 1);
    way->coming = way->leaving;
    way->leaving = partial;
    if (!last)
        start_step(at, way, step + 1, partial);
}

static void go_around(const circle *at, lane *lanes, int count)
{
    for (lane *way = lanes; way < lanes + count; way++) {
        const int64_t bytes = bytes_in(at, way, 0);
        start_step(at, way, 0, bytes ? cs_packed(block_in(at, 0), way->offset, bytes, way->leaving) : NULL);
    }
    for (int step = 0; step < at->size - 1; step++)
        for (lane *way = lanes; way < lanes + count; way++)
            finish_step(at, way, step);
    /* In place, only now has every block been read as far as the result will reach. */
    for (const lane *way = lanes; way < lanes + count; way++) {
        const int64_t bytes = bytes_in(at, way, at->size - 1);
        if (bytes && !combines_into_result(at->call))
            cs_unpack(at->call->receive.blocks, way->offset, bytes, way->leaving);
    }
}

static void run(const cs_call *call, const int64_t *parameters)
{
    const cs_team *team = call->channel->team;
    if (team->size == 1) {
        cs_copy_own_block(call, 0, INT64_MAX);
        return;
    }
    const int64_t segment = cs_chunk_size(call, cs_min(call->agreed.largest, parameters[0]));
    const int64_t stride = cs_round_up(segment, CS_CACHE_LINE);
    const int most = (int)cs_max(1, cs_min(LANES, (2 * (int64_t)CS_STAGING_BYTES / stride - 1) / 2));
    const circle at = {call, team->size, team->member, segment, cs_staging(call)};
    for (int64_t offset = 0; offset < call->agreed.largest;) {
        lane lanes[LANES];
        int count = 0;
        for (; count < most && offset < call->agreed.largest; count++, offset += segment)
            lanes[count] = (lane){.offset = offset,
                                  .coming = at.operand + (2 * count + 1) * stride,
                                  .leaving = at.operand + (2 * count + 2) * stride};
        go_around(&at, lanes, count);
    }
}

const cs_algorithm cs_algorithm_ring = {
    .offer = {.name = "ring",
              .serves = CS_SERVES_REDUCTIONS,
              .help = "partial results go around the ranks in a pipeline; commutative operations only",
              .parameters = {{"segment_bytes", 4 * (int64_t)CS_KIB, MOST_SEGMENT_BYTES, SEGMENT_BYTES,
                              "the most that one message holds"}}},
    .barred_by = CS_NO_STAGING | CS_NOT_COMMUTATIVE,
    .prepare = cs_staging_prepare,
    .refusal = cs_refuse_two_groups,
    .run = run,
    .cost = cs_model_ring,
};
