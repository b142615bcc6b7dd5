/* Plays every schedule between ranks without MPI: each block arrives once, at the cost in its file's header.
 *
 * A rank posts all of a round's messages before it waits for any. So no round can deadlock, even where sends
 * wait for their receives, if each send of a round meets a receive of the same round, and the other way
 * round.
 */
#include "schedule_sizes.h"

#include <string.h>

#include "base/hash.h"
#include "coll/common/routes.h"
#include "transport/topo/schedule.h"

static const int radices[] = {2, 3, 4, 7, 32, 64};

static void pairwise_meets_each_peer_once(void **state)
{
    (void)state;
    FOR_EACH_SIZE
    for (int member = 0; member < size; member++) {
        char sent[MOST_RANKS] = {0};
        for (int round = 1; round < size; round++) {
            const int to = cs_shifted(size, member, round);
            REQUIRE(to >= 0 && to < size && to != member && !sent[to]++);
            REQUIRE(cs_shifted(size, to, -round) == member);
        }
    }
}

/* `windowed`, `linear`, `shared_memory` and every algorithm's large blocks follow this order too. */
static void every_round_of_the_tournament_is_a_full_matching(void **state)
{
    (void)state;
    FOR_EACH_SIZE
    {
        REQUIRE(cs_matching_rounds(size) == size - 1 + size % 2);
        int idle[MOST_RANKS] = {0};
        for (int member = 0; member < size; member++) {
            char met[MOST_RANKS] = {0};
            for (int round = 0; round < cs_matching_rounds(size); round++) {
                const int partner = cs_matching_partner(size, round, member);
                REQUIRE(partner >= 0 && partner < size && !met[partner]++);
                REQUIRE(cs_matching_partner(size, round, partner) == member);
                idle[round] += partner == member;
            }
        }
        for (int round = 0; round < cs_matching_rounds(size); round++)
            REQUIRE(idle[round] == size % 2);
    }
}

/* A row holds, for one distance, which sender's block each member has on its shelf. */
static void hop_row(int size, uint16_t *row, int64_t hop)
{
    uint16_t before[MOST_RANKS];
    memcpy(before, row, (size_t)size * sizeof *row);
    for (int member = 0; member < size; member++)
        row[cs_shifted(size, member, hop)] = before[member];
}

static void play_bruck_round(int size, int radix, int64_t weight, uint16_t *shelves)
{
    char sent[MOST_RANKS] = {0};
    int64_t blocks = 0;
    REQUIRE(cs_bruck_hops(size, radix, weight) <= radix - 1);
    for (int digit = 1; digit <= cs_bruck_hops(size, radix, weight); digit++) {
        const int64_t hop = digit * weight;
        for (int member = 0; member < size; member++)
            REQUIRE(hop < size && cs_shifted(size, cs_shifted(size, member, hop), -hop) == member);
        int64_t load = 0;
        for (int64_t distance = hop; distance < size; distance = cs_bruck_next(radix, weight, distance)) {
            REQUIRE(!sent[distance]++);
            hop_row(size, shelves + distance * size, hop);
            load++;
        }
        REQUIRE(load == cs_bruck_load(size, radix, weight, digit));
        blocks += load;
    }
    REQUIRE(blocks < size);
}

static void play_bruck(int size, int radix)
{
    uint16_t *shelves = zeroed((int64_t)size * size, sizeof *shelves);
    for (int64_t distance = 0; distance < size; distance++)
        for (int member = 0; member < size; member++)
            shelves[distance * size + member] = (uint16_t)member;
    int rounds = 0;
    for (int64_t weight = 1; weight < size; weight *= radix, rounds++)
        play_bruck_round(size, radix, weight, shelves);
    REQUIRE(rounds == logarithm(size, radix) && rounds == cs_levels(size, radix));
    for (int64_t distance = 0; distance < size; distance++)
        for (int member = 0; member < size; member++)
            REQUIRE(shelves[distance * size + member] == cs_shifted(size, member, -distance));
    free(shelves);
}

static void bruck_delivers_in_logarithmic_rounds(void **state)
{
    (void)state;
    FOR_EACH_SIZE
    for (size_t index = 0; index < CS_LENGTH(radices); index++)
        play_bruck(size, radices[index]);
}

/* A rank waits only for its parent, which comes earlier, so the tree cannot deadlock. */
static void play_tree(int size, int radix)
{
    int hops[MOST_RANKS] = {0}, received[MOST_RANKS] = {size}, messages = 0;
    for (int position = 0; position < size; position++) {
        REQUIRE(received[position] == cs_tree_span(size, radix, position));
        REQUIRE(hops[position] <= logarithm(size, radix));
        int child = position + 1, children = 0;
        for (; child < position + received[position]; child += received[child], children++) {
            REQUIRE(!received[child] && cs_tree_parent(radix, child) == position);
            received[child] = cs_tree_span(size, radix, child);
            hops[child] = hops[position] + 1;
        }
        REQUIRE(child == position + received[position]);
        REQUIRE(children <= (radix - 1) * logarithm(size, radix));
        messages += children;
    }
    REQUIRE(messages == size - 1);
}

static void the_tree_reaches_each_rank_once(void **state)
{
    (void)state;
    FOR_EACH_SIZE
    for (size_t index = 0; index < CS_LENGTH(radices); index++)
        play_tree(size, radices[index]);
}

/* A sum of these is right only if it holds each member's operand for that block once. */
static uint32_t operand(int member, int block)
{
    return (uint32_t)cs_mix((uint64_t)member, (uint64_t)block);
}

static uint32_t total(int size, int block)
{
    uint32_t sum = 0;
    for (int member = 0; member < size; member++)
        sum += operand(member, block);
    return sum;
}

static void the_ring_adds_each_operand_once(void **state)
{
    (void)state;
    FOR_EACH_SIZE
    {
        uint32_t leaving[MOST_RANKS], coming[MOST_RANKS];
        for (int member = 0; member < size; member++)
            leaving[member] = operand(member, cs_ring_block(size, member, 0));
        for (int step = 0; step < size - 1; step++) {
            for (int member = 0; member < size; member++) {
                const int sender = cs_shifted(size, member, -1),
                          block = cs_ring_block(size, member, step + 1);
                REQUIRE(cs_shifted(size, sender, 1) == member && cs_ring_block(size, sender, step) == block);
                coming[member] = leaving[sender] + operand(member, block);
            }
            memcpy(leaving, coming, (size_t)size * sizeof *coming);
        }
        for (int member = 0; member < size; member++)
            REQUIRE(cs_ring_block(size, member, size - 1) == member &&
                    leaving[member] == total(size, member));
    }
}

static void play_circulant(int size, uint32_t *partials)
{
    int rounds = 0, blocks = 0;
    for (int held = size; held > 1; held = cs_circulant_kept(held), rounds++) {
        const int kept = cs_circulant_kept(held);
        REQUIRE(held - kept <= kept && kept < held);
        for (int member = 0; member < size; member++) {
            const int64_t to = cs_shifted(size, member, kept);
            REQUIRE(cs_shifted(size, (int)to, -kept) == member);
            for (int distance = kept; distance < held; distance++)
                partials[to * size + distance - kept] += partials[(int64_t)member * size + distance];
        }
        blocks += held - kept;
    }
    REQUIRE(rounds == logarithm(size, 2) && blocks == size - 1);
}

static void the_circulant_adds_each_operand_once(void **state)
{
    (void)state;
    FOR_EACH_SIZE
    {
        uint32_t *partials = zeroed((int64_t)size * size, sizeof *partials);
        for (int member = 0; member < size; member++)
            for (int distance = 0; distance < size; distance++)
                partials[(int64_t)member * size + distance] =
                    operand(member, cs_shifted(size, member, distance));
        play_circulant(size, partials);
        for (int member = 0; member < size; member++)
            REQUIRE(partials[(int64_t)member * size] == total(size, member));
        free(partials);
    }
}

static void play_doubling_round(int size, int round, uint32_t *sums, int *messages)
{
    uint32_t before[MOST_RANKS];
    memcpy(before, sums, (size_t)size * sizeof *sums);
    for (int member = 0; member < size; member++) {
        const cs_doubling_step step = cs_doubling_at(size, round, member);
        REQUIRE(step.send_to < 0 || cs_doubling_at(size, round, step.send_to).receive_from == member);
        messages[member] += step.send_to >= 0;
        if (step.receive_from < 0)
            continue;
        REQUIRE(cs_doubling_at(size, round, step.receive_from).send_to == member);
        sums[member] = before[step.receive_from] + (step.replaces ? 0 : before[member]);
    }
}

static void the_agreement_counts_each_header_once(void **state)
{
    (void)state;
    FOR_EACH_SIZE
    {
        uint32_t sums[MOST_RANKS];
        int messages[MOST_RANKS] = {0};
        for (int member = 0; member < size; member++)
            sums[member] = operand(member, 0);
        for (int round = 0; round < cs_doubling_rounds(size); round++)
            play_doubling_round(size, round, sums, messages);
        const uint32_t expected = total(size, 0);
        for (int member = 0; member < size; member++)
            REQUIRE(sums[member] == expected && messages[member] <= logarithm(size, 2));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairwise_meets_each_peer_once),
        cmocka_unit_test(every_round_of_the_tournament_is_a_full_matching),
        cmocka_unit_test(bruck_delivers_in_logarithmic_rounds),
        cmocka_unit_test(the_tree_reaches_each_rank_once),
        cmocka_unit_test(the_ring_adds_each_operand_once),
        cmocka_unit_test(the_circulant_adds_each_operand_once),
        cmocka_unit_test(the_agreement_counts_each_header_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
