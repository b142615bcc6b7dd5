/* Pairwise exchange. In round k a rank sends to rank + k and receives from rank - k.
 *
 * Serves:  any layout, any number of ranks and nodes; not in place.
 * Cost:    p - 1 rounds of one message, or one for each 256 KiB; each byte moved once; 2.5 MiB of scratch
 *          memory for blocks that are not dense.
 * Best at: large blocks on a network that suffers when many ranks send to one.
 */
#include "coll/common/copy_out.h"
#include "coll/common/routes.h"
#include "coll/common/windowed.h"

static const char *refusal(const cs_case *given)
{
    return given->flags & CS_IN_PLACE ? "the call is in place" : NULL;
}

static void run(const cs_call *call, const int64_t *parameters)
{
    (void)parameters;
    const int size = call->channel->team->size, self = call->channel->team->member;
    for (int round = 1; round < size; round++)
        cs_windowed_sendrecv(call, cs_shifted(size, self, round), cs_shifted(size, self, -round));
    cs_copy_own_block(call, 0, INT64_MAX);
}

static double cost(const cs_case *given)
{
    return cs_model_direct(given, 1);
}

const cs_algorithm cs_algorithm_pairwise = {
    .offer = {.name = "pairwise",
              .serves = CS_SERVES_EXCHANGES,
              .help = "in round k a rank sends to rank + k and receives from rank - k; not in place"},
    .barred_by = CS_NO_STAGING,
    .prepare = cs_staging_prepare,
    .refusal = refusal,
    .run = run,
    .cost = cost,
};
