/* Bruck's exchange with a radix r. A small block reaches its rank in hops, one for each digit of the distance
 * that is not 0, bundled with the others that make the same hop. Each carries its length, so blocks may be
 * uneven. Large blocks then go directly, as in `windowed`.
 *
 * Serves:  any layout, any number of ranks and nodes, in place or not.
 * Cost:    ceil(log_r p) rounds of at most r - 1 messages. A small block is sent at most once in each round,
 *          with 4 bytes of length. 6 MiB of scratch memory, so no block above 2 MiB / p - 4 counts as small.
 * Best at: small blocks among many ranks, with few on each node.
 */
#include <math.h>

#include "coll/common/bundle.h"
#include "coll/common/routes.h"
#include "coll/common/windowed.h"

enum { RADIX = 4, MOST_RADIX = 64, FORWARD_BYTES = CS_KIB, SLOTS_BYTES = 2 * CS_MIB };

/* The staging buffer holds a slot for each distance, and then a round's messages. */
typedef struct {
    const cs_call *call;
    int size, self, radix;
    int64_t limit, stride;
    char *slots, *outgoing, *incoming;
} exchange;

static int64_t limit_for(int ranks, int64_t largest, int64_t wanted)
{
    return cs_min(cs_min(largest, wanted), SLOTS_BYTES / ranks - CS_LENGTH_BYTES);
}

static void pack_slots(const exchange *at)
{
    for (int distance = 1; distance < at->size; distance++)
        cs_pack_with_length(cs_flow_block(&at->call->send, cs_shifted(at->size, at->self, distance)),
                            at->limit, at->slots + distance * at->stride);
}

static void unpack_slots(const exchange *at)
{
    for (int distance = 1; distance < at->size; distance++) {
        const cs_block *block = cs_flow_block(&at->call->receive, cs_shifted(at->size, at->self, -distance));
        if (block->bytes && block->bytes <= at->limit)
            cs_unpack(block, 0, block->bytes, at->slots + distance * at->stride + CS_LENGTH_BYTES);
    }
}

/* Copies a block with its length, and returns the bytes of both. */
static int64_t copy_entry(char *to, const char *from)
{
    const int64_t bytes = CS_LENGTH_BYTES + cs_length_read(from);
    cs_copy(to, from, bytes);
    return bytes;
}

static void run_round(const exchange *at, int64_t weight)
{
    const cs_channel *channel = at->call->channel;
    const int hops = cs_bruck_hops(at->size, at->radix, weight);
    MPI_Request sends[MOST_RADIX], receives[MOST_RADIX];
    const char *arrivals[MOST_RADIX];
    char *incoming = at->incoming, *outgoing = at->outgoing;
    for (int index = 0; index < hops; index++) {
        const int64_t hop = (index + 1) * weight;
        const int64_t capacity = cs_bruck_load(at->size, at->radix, weight, index + 1) * at->stride;
        cs_p2p_irecv(channel, CS_TAG_DATA, cs_shifted(at->size, at->self, -hop), incoming, capacity,
                     &receives[index]);
        arrivals[index] = incoming;
        incoming += capacity;
        const char *message = outgoing;
        for (int64_t distance = hop; distance < at->size;
             distance = cs_bruck_next(at->radix, weight, distance))
            outgoing += copy_entry(outgoing, at->slots + distance * at->stride);
        cs_p2p_isend(channel, CS_TAG_DATA, cs_shifted(at->size, at->self, hop), message, outgoing - message,
                     &sends[index]);
    }
    for (int index = 0; index < hops; index++) {
        cs_p2p_waitall(&receives[index], 1);
        for (int64_t distance = (index + 1) * weight; distance < at->size;
             distance = cs_bruck_next(at->radix, weight, distance))
            arrivals[index] += copy_entry(at->slots + distance * at->stride, arrivals[index]);
    }
    cs_p2p_waitall(sends, hops);
}

static void run(const cs_call *call, const int64_t *parameters)
{
    const cs_team *team = call->channel->team;
    exchange at = {.call = call, .size = team->size, .self = team->member, .radix = (int)parameters[0]};
    at.limit = cs_max(0, limit_for(at.size, call->agreed.largest, parameters[1]));
    if (at.limit) {
        at.stride = CS_LENGTH_BYTES + at.limit;
        at.slots = cs_staging(call);
        at.outgoing = at.slots + at.size * at.stride;
        at.incoming = at.outgoing + at.size * at.stride;
        pack_slots(&at);
        for (int64_t weight = 1; weight < at.size; weight *= at.radix)
            run_round(&at, weight);
        unpack_slots(&at);
    }
    cs_windowed_rest(call, at.limit);
}

static double cost(const cs_case *given)
{
    if (limit_for(given->ranks, given->largest, FORWARD_BYTES) < given->largest)
        return INFINITY;
    return cs_model_bruck(given, RADIX, (double)(given->largest + CS_LENGTH_BYTES));
}

const cs_algorithm cs_algorithm_bruck = {
    .offer = {.name = "bruck",
              .serves = CS_SERVES_EXCHANGES,
              .help = "small blocks are bundled and forwarded in log p rounds, large ones sent directly",
              .parameters = {{"radix", 2, MOST_RADIX, RADIX, "a round has one message less than this"},
                             CS_FORWARD_PARAMETER(FORWARD_BYTES)}},
    .barred_by = CS_NO_STAGING,
    .prepare = cs_staging_prepare,
    .run = run,
    .cost = cost,
};
