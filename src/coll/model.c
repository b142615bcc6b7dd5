#include "coll/model.h"

#include <math.h>

#include "coll/common/routes.h"
#include "transport/topo/schedule.h"

enum { LIBRARY_IN_FLIGHT = 32 };

static bool is_one_of(const cs_case *given, unsigned calls)
{
    return calls >> given->tunable & 1;
}

double cs_model_peers(const cs_case *given)
{
    const bool sparse = is_one_of(given, CS_SERVES_EXCHANGES) && !(given->flags & CS_MANY_PEERS);
    return (double)cs_min(given->ranks - 1, sparse ? CS_FEW_PEERS : given->ranks);
}

double cs_model_direct(const cs_case *given, int in_flight)
{
    const double peers = cs_model_peers(given), bytes = peers * (double)given->largest;
    const double senders = is_one_of(given, CS_SERVES_SCATTERS) ? 1 : given->max_ppn;
    const double off_node = 1 - (double)given->max_ppn / given->ranks;
    const double combined = is_one_of(given, CS_SERVES_REDUCE_SCATTERS) ? bytes : 0;
    return ceil(peers / in_flight) * cs_machine.latency + peers * cs_machine.message +
           bytes * off_node * senders * cs_machine.link +
           (bytes * (1 - off_node) + combined) * cs_machine.copy + given->ranks * cs_machine.block;
}

double cs_model_bruck(const cs_case *given, int radix, double bytes)
{
    const double handled = cs_machine.block + bytes * cs_machine.copy;
    double cost = 2 * handled * given->ranks;
    for (int64_t weight = 1; weight < given->ranks; weight *= radix) {
        cost += cs_machine.latency;
        for (int digit = 1; digit <= cs_bruck_hops(given->ranks, radix, weight); digit++) {
            const double outgoing = (double)cs_min(digit * weight, given->max_ppn);
            cost += cs_machine.message + (double)cs_bruck_load(given->ranks, radix, weight, digit) *
                                             (bytes * outgoing * cs_machine.link + 2 * handled);
        }
    }
    return cost;
}

/* The root's link carries every block, and the levels below it a geometric series of them. */
double cs_model_tree(const cs_case *given, int radix, double bytes)
{
    const double levels = cs_levels(given->ranks, radix), series = (double)radix / (radix - 1);
    return levels * (cs_machine.latency + (radix - 1) * cs_machine.message) +
           given->ranks * (series * bytes * cs_machine.link + bytes * cs_machine.copy + cs_machine.block);
}

double cs_model_halving(const cs_case *given)
{
    const double vector = (double)given->ranks * (double)given->largest;
    return cs_levels(given->ranks, 2) * (cs_machine.latency + cs_machine.message) +
           vector * (given->max_ppn * cs_machine.link + 2 * cs_machine.copy) +
           given->ranks * cs_machine.block;
}

/* With neighbours on one node, each link carries one rank's messages. */
double cs_model_ring(const cs_case *given)
{
    return (given->ranks - 1) * (cs_machine.latency + cs_machine.message +
                                 (double)given->largest * (cs_machine.link + 2 * cs_machine.copy));
}

double cs_model_one_block(const cs_case *given, int ranks, int ppn)
{
    const double levels = cs_levels(ranks, 2), round = cs_machine.latency + cs_machine.message;
    const double bytes = (double)given->largest, shared = cs_machine.link * ppn + cs_machine.copy,
                 alone = cs_machine.link + cs_machine.copy;
    if (is_one_of(given, CS_SERVES_GATHERS))
        return levels * round + given->ranks * bytes * alone;
    if (is_one_of(given, CS_SERVES_ALLGATHERS))
        return fmin(levels * round + given->ranks * bytes * shared,
                    (ranks - 1) * round + given->ranks * bytes * alone);
    const double doubling = levels * (round + bytes * shared);
    if (is_one_of(given, CS_SERVES_SCANS))
        return doubling;
    return fmin(doubling, 2 * fmin(levels * round + bytes * shared, (ranks - 1) * round + bytes * alone));
}

double cs_model_library(const cs_case *given)
{
    if (is_one_of(given, CS_SERVES_ONE_BLOCK))
        return cs_model_one_block(given, given->ranks, given->max_ppn);
    const bool swaps = is_one_of(given, CS_SERVES_EXCHANGES) && (given->flags & CS_IN_PLACE);
    const double direct = cs_model_direct(given, swaps ? 1 : LIBRARY_IN_FLIGHT);
    if (given->tunable == CS_TUNE_ALLTOALL && !swaps)
        return fmin(direct, cs_model_bruck(given, 2, (double)given->largest));
    if (given->tunable == CS_TUNE_SCATTER)
        return fmin(direct, cs_model_tree(given, 2, (double)given->largest));
    if (is_one_of(given, CS_SERVES_REDUCE_SCATTERS) && !(given->flags & CS_NOT_COMMUTATIVE))
        return fmin(direct, fmin(cs_model_halving(given), cs_model_ring(given)));
    return direct;
}
