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

enum { SEGMENTS_IN_FLIGHT = 4, SEGMENT_BYTES = 256 * CS_KIB, MOST_SEGMENT_BYTES = 512 * CS_KIB };

/* One segment of every block, on its way around. */
typedef struct {
    int64_t offset;
    char *incoming, *outgoing;
    MPI_Request requests[2]; /* the receive and the send */
} ring_segment;

typedef struct {
    const cs_call *call;
    int size, self;
    int64_t segment_bytes;
    char *operand; /* scratch for packing this rank's */
} ring;

static const cs_block *block_in(const ring *at, int step)
{
    return cs_flow_block(&at->call->send, cs_ring_block(at->size, at->self, step));
}

static int64_t bytes_in(const ring *at, const ring_segment *segment, int step)
{
    return cs_chunk_bytes(block_in(at, step), segment->offset, at->segment_bytes);
}

static void start_step(const ring *at, ring_segment *segment, int step, const char *partial)
{
    const cs_channel *channel = at->call->channel;
    const int64_t incoming = bytes_in(at, segment, step + 1), outgoing = bytes_in(at, segment, step);
    segment->requests[0] = segment->requests[1] = MPI_REQUEST_NULL;
    if (incoming)
        cs_p2p_irecv(channel, CS_TAG_DATA, cs_shifted(at->size, at->self, -1), segment->incoming, incoming,
                     &segment->requests[0]);
    if (outgoing)
        cs_p2p_isend(channel, CS_TAG_DATA, cs_shifted(at->size, at->self, 1), partial, outgoing,
                     &segment->requests[1]);
}

static bool combines_into_result(const cs_call *call)
{
    return !call->in_place && cs_block_is_dense(call->receive.blocks);
}

static void finish_step(const ring *at, ring_segment *segment, int step)
{
    const int64_t bytes = bytes_in(at, segment, step + 1);
    const bool last = step == at->size - 2;
    char *partial = segment->incoming;
    cs_p2p_waitall(&segment->requests[0], 1);
    if (bytes)
        cs_combine(at->call,
                   last && combines_into_result(at->call)
                       ? cs_block_at(at->call->receive.blocks, segment->offset)
                       : partial,
                   cs_packed(block_in(at, step + 1), segment->offset, bytes, at->operand), partial, bytes);
    cs_p2p_waitall(&segment->requests[1], 1);
    segment->incoming = segment->outgoing;
    segment->outgoing = partial;
    if (!last)
        start_step(at, segment, step + 1, partial);
}

static void go_around(const ring *at, ring_segment *segments, int count)
{
    for (ring_segment *segment = segments; segment < segments + count; segment++) {
        const int64_t bytes = bytes_in(at, segment, 0);
        start_step(at, segment, 0,
                   bytes ? cs_packed(block_in(at, 0), segment->offset, bytes, segment->outgoing) : NULL);
    }
    for (int step = 0; step < at->size - 1; step++)
        for (ring_segment *segment = segments; segment < segments + count; segment++)
            finish_step(at, segment, step);
    /* In place, only now has every block been read as far as the result will reach. */
    for (const ring_segment *segment = segments; segment < segments + count; segment++) {
        const int64_t bytes = bytes_in(at, segment, at->size - 1);
        if (bytes && !combines_into_result(at->call))
            cs_unpack(at->call->receive.blocks, segment->offset, bytes, segment->outgoing);
    }
}

static void run(const cs_call *call, const int64_t *parameters)
{
    const cs_team *team = call->channel->team;
    if (team->size == 1) {
        cs_copy_own_block(call, 0, INT64_MAX);
        return;
    }
    const int64_t segment_bytes = cs_chunk_size(call, cs_min(call->agreed.largest, parameters[0]));
    const int64_t stride = cs_round_up(segment_bytes, CS_CACHE_LINE);
    const int most =
        (int)cs_max(1, cs_min(SEGMENTS_IN_FLIGHT, (2 * (int64_t)CS_STAGING_BYTES / stride - 1) / 2));
    const ring at = {call, team->size, team->member, segment_bytes, cs_staging(call)};
    for (int64_t offset = 0; offset < call->agreed.largest;) {
        ring_segment segments[SEGMENTS_IN_FLIGHT];
        int count = 0;
        for (; count < most && offset < call->agreed.largest; count++, offset += segment_bytes)
            segments[count] = (ring_segment){.offset = offset,
                                             .incoming = at.operand + (2 * count + 1) * stride,
                                             .outgoing = at.operand + (2 * count + 2) * stride};
        go_around(&at, segments, count);
    }
}

const cs_algorithm cs_algorithm_ring = {
    .offer = {.name = "ring",
              .serves = CS_SERVES_REDUCE_SCATTERS,
              .help = "partial results go around the ranks in a pipeline; commutative operations only",
              .parameters = {{"segment_bytes", 4 * (int64_t)CS_KIB, MOST_SEGMENT_BYTES, SEGMENT_BYTES,
                              "the most that one message holds"}}},
    .barred_by = CS_NO_STAGING | CS_NOT_COMMUTATIVE,
    .prepare = cs_staging_prepare,
    .refusal = cs_refuse_two_groups,
    .run = run,
    .cost = cs_model_ring,
};
