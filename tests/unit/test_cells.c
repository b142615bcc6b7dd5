/* Plays the schedules between cells without MPI, on even, uneven, round-robin and permuted placements. */
#include "schedule_sizes.h"

#include "base/hash.h"
#include "coll/common/batch.h"
#include "coll/common/routes.h"
#include "coll/common/staging.h"
#include "coll/eager/aggregation.h"
#include "transport/shm/fifo_message.h"
#include "transport/topo/schedule.h"

typedef enum { ALONE, IN_BLOCKS, WIDE, ROUND_ROBIN, PERMUTED, ONE_LARGE, PLACEMENTS } placement;

static int node_of(placement how, int size, int member)
{
    switch (how) {
    case ALONE:
        return -1;
    case IN_BLOCKS:
        return member / 4;
    case WIDE:
        return member / 128;
    case ROUND_ROBIN:
        return member % (size / 100 + 3);
    case PERMUTED:
        return (int)(cs_mix((uint64_t)size, (uint64_t)member) % (uint64_t)(size / 6 + 2)) - 1;
    default:
        return member % 2 && member < 600 ? 0 : member;
    }
}

static void on_every_roster(void (*play)(int size, placement how, const cs_node_map *node_map))
{
    FOR_EACH_SIZE
    for (placement how = 0; how < PLACEMENTS; how++) {
        const int nodes = size + 3;
        int *room = zeroed(cs_node_map_ints(size, nodes), sizeof *room);
        for (int member = 0; member < size; member++)
            room[member] = node_of(how, size, member);
        const cs_node_map node_map = cs_node_map_make(room, size, nodes);
        play(size, how, &node_map);
        free(room);
    }
}

static void check_roster(int size, placement how, const cs_node_map *node_map)
{
    char node_seen[MOST_RANKS + 3] = {0};
    int members = 0, max_ppn = 0, last_leader = -1;
    for (int number = 0; number < node_map->node_groups; number++) {
        const cs_node_group node_group = cs_node_map_group(node_map, number);
        const int node = node_of(how, size, node_group.members[0]);
        REQUIRE(node_group.members[0] > last_leader &&
                (node < 0 ? node_group.size == 1 : !node_seen[node]++));
        for (int local_rank = 0; local_rank < node_group.size; local_rank++) {
            const int member = node_group.members[local_rank];
            REQUIRE(node_map->group_of[member] == number && node_of(how, size, member) == node);
            REQUIRE(local_rank == 0 || member > node_group.members[local_rank - 1]);
        }
        last_leader = node_group.members[0];
        members += node_group.size;
        max_ppn = (int)cs_max(max_ppn, node_group.size);
    }
    REQUIRE(members == size && max_ppn == node_map->max_ppn);
}

static void a_roster_has_one_cell_for_each_node(void **state)
{
    (void)state;
    on_every_roster(check_roster);
}

/* Both agents of a turn post their send and their receive before they wait, so a wave cannot deadlock if the
 * two cells name each other in it. */
static void play_waves(int size, placement how, const cs_node_map *node_map)
{
    (void)how;
    const int node_groups = node_map->node_groups, turns = cs_batch_turns(node_groups, node_map->max_ppn);
    for (int node_group = 0; node_group < node_groups; node_group++) {
        char met[MOST_RANKS] = {0};
        for (int round = 0; round < node_groups; round++) {
            const int partner = cs_batch_partner(node_groups, round, node_group);
            REQUIRE(partner >= 0 && partner < node_groups && !met[partner]++);
            REQUIRE(cs_batch_partner(node_groups, round, partner) == node_group);
        }
        const int local_size = cs_node_map_group(node_map, node_group).size;
        int duties[CS_FIFO_SLOTS] = {0};
        for (int turn = 0; turn < turns; turn++) {
            const int agent = cs_batch_proxy(turn, local_size);
            REQUIRE(agent < local_size && cs_batch_proxy_index(turn, local_size) == duties[agent]++);
            REQUIRE(duties[agent] <= cs_divide_up(turns, local_size));
        }
    }
}

static void waves_send_one_message_for_each_pair_of_cells(void **state)
{
    (void)state;
    on_every_roster(play_waves);
}

static void require_wave_fits(int size, int turns, int local_size, const cs_batch_ops *freight)
{
    const int64_t duties = cs_divide_up(turns, local_size);
    REQUIRE(turns + duties * local_size <= CS_FIFO_SLOTS);
    REQUIRE(turns * cs_fifo_message_size(freight->part_bytes) +
                duties * cs_fifo_message_size(freight->coming_bytes) <=
            CS_FIFO_BYTES);
    REQUIRE(duties * cs_round_up(freight->leaving_bytes, CS_CACHE_LINE) <= CS_STAGING_BYTES);
}

static void measure_waves(int size, placement how, const cs_node_map *node_map)
{
    const int max_ppn = node_map->max_ppn, turns = cs_batch_turns(node_map->node_groups, max_ppn);
    const cs_case given = {.ranks = size, .node_groups = node_map->node_groups, .max_ppn = max_ppn};
    const int64_t block = cs_batch_rank_limit(&given, sizeof(cs_bundle_head), max_ppn) - CS_LENGTH_BYTES;
    const int64_t stretch = cs_batch_rank_limit(&given, 0, 1);
    REQUIRE(how == ONE_LARGE || (block >= 8 && stretch >= 8));
    for (int node_group = 0; node_group < node_map->node_groups; node_group++) {
        const int local_size = cs_node_map_group(node_map, node_group).size;
        if (block > 0)
            require_wave_fits(size, turns, local_size,
                              &(cs_batch_ops){.part_bytes = cs_bundle_size(max_ppn, block),
                                              .leaving_bytes = local_size * cs_bundle_size(max_ppn, block),
                                              .coming_bytes = max_ppn * cs_bundle_size(local_size, block)});
        if (stretch > 0)
            require_wave_fits(size, turns, local_size,
                              &(cs_batch_ops){.part_bytes = max_ppn * stretch,
                                              .leaving_bytes = max_ppn * stretch,
                                              .coming_bytes = local_size * stretch});
    }
}

static void a_wave_of_the_largest_blocks_fits_every_ring(void **state)
{
    (void)state;
    on_every_roster(measure_waves);
}

static void load_record(cs_aggregation *holds, const cs_node_map *node_map, int source, int node_group,
                        int64_t block)
{
    static char bundle[CS_AGGREGATION_BYTES];
    const cs_bundle_head head = {
        source, node_group, (int32_t)cs_bundle_size(cs_node_map_group(node_map, node_group).size, block)};
    memcpy(bundle, &head, sizeof head);
    cs_aggregation_add(&holds[node_map->group_of[source]], bundle, head.bytes);
}

static void relay(cs_aggregation *holds, int node_groups)
{
    static char messages[MOST_RANKS / 4][CS_AGGREGATION_BYTES];
    for (int round = 0; round < cs_doubling_rounds(node_groups); round++) {
        int64_t leaving[MOST_RANKS] = {0};
        for (int node_group = 0; node_group < node_groups; node_group++)
            if (cs_doubling_at(node_groups, round, node_group).send_to >= 0)
                leaving[node_group] = cs_aggregation_split(&holds[node_group], round, messages[node_group]);
        for (int node_group = 0; node_group < node_groups; node_group++) {
            const int sender = cs_doubling_at(node_groups, round, node_group).receive_from;
            if (sender >= 0)
                cs_aggregation_add(&holds[node_group], messages[sender], leaving[sender]);
        }
    }
}

/* Members from `first_sender` on send every other cell a record, which a hold that overflowed would lose. */
static void relay_from(int size, const cs_node_map *node_map, int first_sender, int64_t block)
{
    static cs_aggregation *holds;
    holds = holds ? holds : zeroed(MOST_RANKS / 4, sizeof *holds);
    for (int node_group = 0; node_group < node_map->node_groups; node_group++)
        cs_aggregation_empty(&holds[node_group], node_map->node_groups, node_group);
    for (int source = first_sender; source < size; source++)
        for (int node_group = 0; node_group < node_map->node_groups; node_group++)
            if (node_group != node_map->group_of[source])
                load_record(holds, node_map, source, node_group, block);
    relay(holds, node_map->node_groups);
    for (int node_group = 0; node_group < node_map->node_groups; node_group++) {
        char arrived[MOST_RANKS] = {0};
        for (int64_t at = 0; at < holds[node_group].bytes;
             at += cs_bundle_head_of(holds[node_group].bundles + at).bytes) {
            const cs_bundle_head head = cs_bundle_head_of(holds[node_group].bundles + at);
            REQUIRE(head.node_group == node_group && !arrived[head.source]++);
        }
        for (int source = first_sender; source < size; source++)
            REQUIRE(arrived[source] == (node_map->group_of[source] != node_group));
    }
}

static void play_relay(int size, placement how, const cs_node_map *node_map)
{
    const int64_t block =
        cs_aggregation_block_limit(size, node_map->node_groups, node_map->max_ppn, CS_LENGTH_BYTES);
    REQUIRE(block >= 8 || size > 130 || how == WIDE || how == ONE_LARGE || how == PERMUTED);
    if (node_map->node_groups > MOST_RANKS / 4)
        return;
    if (block > 0)
        relay_from(size, node_map, 0, block);
    relay_from(size, node_map, size - 1, 1);
}

static void records_ride_to_their_cells_and_none_overfills_a_hold(void **state)
{
    (void)state;
    on_every_roster(play_relay);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_roster_has_one_cell_for_each_node),
        cmocka_unit_test(waves_send_one_message_for_each_pair_of_cells),
        cmocka_unit_test(a_wave_of_the_largest_blocks_fits_every_ring),
        cmocka_unit_test(records_ride_to_their_cells_and_none_overfills_a_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
