/* Matching. The ranks play a round-robin tournament: in every round all are paired, but one if their number
 * is odd, and each pair swaps its two blocks. So in place a piece needs scratch memory only while in flight.
 *
 * Serves:  any layout, any number of ranks and nodes, in place or not.
 * Cost:    p - 1 rounds, or p if that is odd, of one message, or one for each 256 KiB; each byte moved once;
 *          2.5 MiB of scratch memory.
 * Best at: large blocks in place.
 */
#include "coll/common/copy_out.h"
#include "coll/common/windowed.h"
#include "transport/topo/schedule.h"

static void run(const cs_call *call, const int64_t *parameters)
{
    (void)parameters;
    const int size = call->channel->team->size, self = call->channel->team->member;
    for (int round = 0; round < cs_matching_rounds(size); round++) {
        const int partner = cs_matching_partner(size, round, self);
        if (partner != self)
            cs_windowed_sendrecv(call, partner, partner);
    }
    cs_copy_own_block(call, 0, INT64_MAX);
}

static double cost(const cs_case *given)
{
    return cs_model_direct(given, 1);
}

const cs_algorithm cs_algorithm_matching = {
    .offer = {.name = "matching",
              .serves = CS_SERVES_EXCHANGES,
              .help =
                  "in every round all ranks are paired, and each pair swaps its blocks; made for in place"},
    .barred_by = CS_NO_STAGING,
    .prepare = cs_staging_prepare,
    .run = run,
    .cost = cost,
};
