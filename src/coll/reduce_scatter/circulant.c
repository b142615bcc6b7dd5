/* Halving on a circulant graph. A rank starts with a partial result for each of the p ranks from itself on.
 * In each round it sends the far half of them to the first of their owners, and adds what it is sent to the
 * near half. No round is lost where p is not a power of two.
 *
 * Serves:  commutative operations within one group, on elements of up to 4 MiB / p; any layout, any number of
 *          ranks and nodes, in place or not.
 * Cost:    ceil(log2 p) rounds of one message, with p - 1 blocks in all, for each 4 MiB of the vector; 8 MiB
 *          of scratch memory.
 * Best at: small and medium blocks among many ranks.
 */
#include <math.h>

#include "coll/algorithm.h"
#include "coll/common/local_reduce.h"
#include "coll/common/routes.h"
#include "coll/common/staging.h"

/* The same chunk of every block. */
typedef struct {
    const cs_call *call;
    int size, self;
    int64_t offset, chunk;
} pass;

static int64_t chunk_limit(int ranks)
{
    return cs_min(CS_CHUNK_BYTES, CS_STAGING_BYTES / ranks);
}

static const char *refusal(const cs_case *given)
{
    if (given->element > CS_STAGING_BYTES / given->ranks)
        return "an element for each rank would not fit its scratch memory";
    return cs_refuse_two_groups(given);
}

static const cs_block *block_at(const pass *at, int distance)
{
    return cs_flow_block(&at->call->send, cs_shifted(at->size, at->self, distance));
}

static int64_t bytes_of_first(const pass *at, int count)
{
    int64_t bytes = 0;
    for (int distance = 0; distance < count; distance++)
        bytes += cs_chunk_bytes(block_at(at, distance), at->offset, at->chunk);
    return bytes;
}

static int64_t pack_all(const pass *at, char *to)
{
    int64_t packed = 0;
    for (int distance = 0; distance < at->size; distance++) {
        const int64_t bytes = cs_chunk_bytes(block_at(at, distance), at->offset, at->chunk);
        if (bytes)
            cs_pack(block_at(at, distance), at->offset, bytes, to + packed);
        packed += bytes;
    }
    return packed;
}

static void run_pass(const pass *at)
{
    const cs_channel *channel = at->call->channel;
    char *partials = cs_staging(at->call), *incoming = partials + CS_STAGING_BYTES;
    int64_t held_bytes = pack_all(at, partials);
    for (int held = at->size; held > 1; held = cs_circulant_kept(held)) {
        const int kept = cs_circulant_kept(held);
        const int64_t kept_bytes = bytes_of_first(at, kept), incoming_bytes = bytes_of_first(at, held - kept);
        MPI_Request receive = MPI_REQUEST_NULL, send = MPI_REQUEST_NULL;
        if (incoming_bytes)
            cs_p2p_irecv(channel, CS_TAG_DATA, cs_shifted(at->size, at->self, -kept), incoming,
                         incoming_bytes, &receive);
        if (held_bytes > kept_bytes)
            cs_p2p_isend(channel, CS_TAG_DATA, cs_shifted(at->size, at->self, kept), partials + kept_bytes,
                         held_bytes - kept_bytes, &send);
        cs_p2p_waitall(&receive, 1);
        cs_p2p_waitall(&send, 1);
        if (incoming_bytes)
            cs_combine(at->call, partials, incoming, partials, incoming_bytes);
        held_bytes = kept_bytes;
    }
    if (held_bytes)
        cs_unpack(at->call->receive.blocks, at->offset, held_bytes, partials);
}

static void run(const cs_call *call, const int64_t *parameters)
{
    (void)parameters;
    const cs_team *team = call->channel->team;
    pass at = {call, team->size, team->member, 0, cs_chunk_size(call, chunk_limit(team->size))};
    for (; at.offset < call->agreed.largest; at.offset += at.chunk)
        run_pass(&at);
}

static double cost(const cs_case *given)
{
    cs_case one_pass = *given;
    one_pass.largest = cs_min(given->largest, cs_max(1, chunk_limit(given->ranks)));
    return cs_model_halving(&one_pass) *
           fmax(1, (double)given->largest / (double)cs_max(1, one_pass.largest));
}

const cs_algorithm cs_algorithm_circulant = {
    .offer = {.name = "circulant",
              .serves = CS_SERVES_REDUCE_SCATTERS,
              .help = "halving in log p rounds, for any number of ranks; commutative operations only"},
    .barred_by = CS_NO_STAGING | CS_NOT_COMMUTATIVE,
    .prepare = cs_staging_prepare,
    .refusal = refusal,
    .run = run,
    .cost = cost,
};
