#include "random/traffic.h"

#include "support/support.h"

enum { KIB = 1024 };

/* Transports change their ways with size: eager payloads, chunks in shared memory, fragmented messages.
 * The sizes cover those ranges, and favour the powers of two between them. */
static int roll_bytes_per_block(dice *shared, int record_bytes, int peers)
{
    switch (roll(shared, 0, 15)) {
    case 0:
        return roll(shared, 250 * KIB, peers > 3 ? 300 * KIB : 1100 * KIB);
    case 1:
    case 2:
        return roll(shared, 4 * KIB, 140 * KIB);
    case 3:
    case 4:
        return roll(shared, 28 * KIB, 36 * KIB) / peers;
    case 5:
    case 6: {
        int power = 1 << roll(shared, 5, peers > 3 ? 16 : 18);
        return power + roll(shared, -1, 1) * record_bytes;
    }
    case 7:
    case 8:
    case 9:
        return roll(shared, 1 * KIB, 20 * KIB);
    case 10:
    case 11:
    case 12:
        return roll(shared, 64, 1 * KIB);
    default:
        return roll(shared, 1, 64);
    }
}

traffic roll_traffic(dice *shared, int record_bytes, int peers, bool even)
{
    static const pattern patterns[] = {EVEN, UNEVEN, UNEVEN, UNEVEN, SPARSE, SPARSE, SKEWED, SILENT_RANK};
    static const int grains[] = {1, 1, 2, 6, 7, 12, 30, 64, 120, 360, 1001, 5040, 30240};
    traffic plan = {.source = {roll_bits(shared)}, .shape = patterns[roll(shared, 0, LENGTH(patterns) - 1)]};
    if (even)
        plan.shape = EVEN;
    if (one_in(shared, 30))
        plan.shape = EMPTY;

    /* Among many ranks, blocks shrink so that the whole job's data does not grow. */
    int shrink = peers > 8 ? peers * peers / 64 : 1;
    int records = roll_bytes_per_block(shared, record_bytes, peers) / shrink / record_bytes;
    records = records > 0 ? records : 1;
    do
        plan.grain = grains[roll(shared, 0, LENGTH(grains) - 1)];
    while (plan.grain > records);
    plan.grains = records / plan.grain;
    return plan;
}

/* What fits a header's line, a slot, a mailbox and a leader's buffer, with and without a bundle's head. */
static int roll_limit(dice *shared, int peers)
{
    enum { SLOT = KIB - 64, EAGER = 32 * KIB - 64, HEAD = 12, HELD = 128 * KIB };
    const int limits[] = {16,
                          64,
                          SLOT - HEAD,
                          SLOT,
                          EAGER - HEAD,
                          EAGER,
                          EAGER / roll(shared, 1, peers),
                          HELD / peers,
                          HELD / roll(shared, 1, 2)};
    return limits[roll(shared, 0, LENGTH(limits) - 1)];
}

traffic roll_one_block_traffic(dice *shared, int record_bytes, int peers, bool even, int segment_bytes)
{
    traffic plan = roll_traffic(shared, record_bytes, peers, even);
    if (segment_bytes && one_in(shared, 25)) {
        plan.grains = roll(shared, segment_bytes, segment_bytes / 4 * 5) / record_bytes / plan.grain + 1;
    } else if (one_in(shared, 3)) {
        int records = roll_limit(shared, peers) / record_bytes;
        records += !records || one_in(shared, 2);
        plan.grain = roll_divisor(shared, records);
        plan.grains = records / plan.grain;
    }
    return plan;
}

static bool is_silent(const traffic *plan, int rank)
{
    dice own = dice_for(plan->source, -1 - rank);
    return one_in(&own, 3);
}

static int grains_between(const traffic *plan, int from, int to)
{
    dice pair = dice_for(dice_for(plan->source, from), to);
    switch (plan->shape) {
    case EVEN:
        return plan->grains;
    case UNEVEN:
        return roll(&pair, 0, plan->grains + plan->grains / 2 + 1);
    case SPARSE:
        return one_in(&pair, 4) ? plan->grains : 0;
    case SKEWED:
        return one_in(&pair, 8) ? 2 * plan->grains + 1 : 1;
    case SILENT_RANK:
        return is_silent(plan, from) || is_silent(plan, to) ? 0 : plan->grains;
    default:
        return 0;
    }
}

int traffic_records(const traffic *plan, int from, int to)
{
    return plan->grain * grains_between(plan, from, to);
}

const char *traffic_name(const traffic *plan)
{
    static const char *const names[PATTERN_COUNT] = {"even",   "uneven",       "sparse",
                                                     "skewed", "silent ranks", "empty"};
    return names[plan->shape];
}
