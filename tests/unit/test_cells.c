/* Plays the schedules between cells without MPI, on even, uneven, round-robin and permuted placements. */
#include "schedule_sizes.h"

#include "base/hash.h"
#include "coll/bulletin.h"
#include "coll/message.h"
#include "coll/record.h"
#include "coll/routes.h"
#include "coll/wave.h"
#include "transport/schedule.h"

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

static void on_every_roster(void (*play)(int size, placement how, const cs_roster *roster))
{
    FOR_EACH_SIZE
    for (placement how = 0; how < PLACEMENTS; how++) {
        const int nodes = size + 3;
        int *room = zeroed(cs_roster_room(size, nodes), sizeof *room);
        for (int member = 0; member < size; member++)
            room[member] = node_of(how, size, member);
        const cs_roster roster = cs_roster_make(room, size, nodes);
        play(size, how, &roster);
        free(room);
    }
}

static void check_roster(int size, placement how, const cs_roster *roster)
{
    char node_seen[MOST_RANKS + 3] = {0};
    int members = 0, widest = 0, last_leader = -1;
    for (int number = 0; number < roster->cells; number++) {
        const cs_cell cell = cs_roster_cell(roster, number);
        const int node = node_of(how, size, cell.members[0]);
        REQUIRE(cell.members[0] > last_leader && (node < 0 ? cell.size == 1 : !node_seen[node]++));
        for (int seat = 0; seat < cell.size; seat++) {
            const int member = cell.members[seat];
            REQUIRE(roster->cell_of[member] == number && node_of(how, size, member) == node);
            REQUIRE(seat == 0 || member > cell.members[seat - 1]);
        }
        last_leader = cell.members[0];
        members += cell.size;
        widest = (int)cs_max(widest, cell.size);
    }
    REQUIRE(members == size && widest == roster->widest);
}

static void a_roster_has_one_cell_for_each_node(void **state)
{
    (void)state;
    on_every_roster(check_roster);
}

/* Both agents of a turn post their send and their receive before they wait, so a wave cannot deadlock if the
 * two cells name each other in it. */
static void play_waves(int size, placement how, const cs_roster *roster)
{
    (void)how;
    const int cells = roster->cells, turns = cs_wave_turns(cells, roster->widest);
    for (int cell = 0; cell < cells; cell++) {
        char met[MOST_RANKS] = {0};
        for (int round = 0; round < cells; round++) {
            const int partner = cs_wave_partner(cells, round, cell);
            REQUIRE(partner >= 0 && partner < cells && !met[partner]++);
            REQUIRE(cs_wave_partner(cells, round, partner) == cell);
        }
        const int seats = cs_roster_cell(roster, cell).size;
        int duties[CS_RING_SLOTS] = {0};
        for (int turn = 0; turn < turns; turn++) {
            const int agent = cs_wave_agent(turn, seats);
            REQUIRE(agent < seats && cs_wave_duty(turn, seats) == duties[agent]++);
            REQUIRE(duties[agent] <= cs_divide_up(turns, seats));
        }
    }
}

static void waves_send_one_message_for_each_pair_of_cells(void **state)
{
    (void)state;
    on_every_roster(play_waves);
}

static void require_wave_fits(int size, int turns, int seats, const cs_freight *freight)
{
    const int64_t duties = cs_divide_up(turns, seats);
    REQUIRE(turns + duties * seats <= CS_RING_SLOTS);
    REQUIRE(turns * cs_bulletin_room(freight->part_bytes) +
                duties * cs_bulletin_room(freight->coming_bytes) <=
            CS_RING_BYTES);
    REQUIRE(duties * cs_round_up(freight->leaving_bytes, CS_CACHE_LINE) <= CS_STAGING_BYTES);
}

static void measure_waves(int size, placement how, const cs_roster *roster)
{
    const int widest = roster->widest, turns = cs_wave_turns(roster->cells, widest);
    const cs_case given = {.ranks = size, .cells = roster->cells, .widest = widest};
    const int64_t block = cs_wave_seat_limit(&given, sizeof(cs_label), widest) - CS_LENGTH_BYTES;
    const int64_t stretch = cs_wave_seat_limit(&given, 0, 1);
    REQUIRE(how == ONE_LARGE || (block >= 8 && stretch >= 8));
    for (int cell = 0; cell < roster->cells; cell++) {
        const int seats = cs_roster_cell(roster, cell).size;
        if (block > 0)
            require_wave_fits(size, turns, seats,
                              &(cs_freight){.part_bytes = cs_record_room(widest, block),
                                            .leaving_bytes = seats * cs_record_room(widest, block),
                                            .coming_bytes = widest * cs_record_room(seats, block)});
        if (stretch > 0)
            require_wave_fits(size, turns, seats,
                              &(cs_freight){.part_bytes = widest * stretch,
                                            .leaving_bytes = widest * stretch,
                                            .coming_bytes = seats * stretch});
    }
}

static void a_wave_of_the_largest_blocks_fits_every_ring(void **state)
{
    (void)state;
    on_every_roster(measure_waves);
}

static void load_record(cs_hold *holds, const cs_roster *roster, int source, int cell, int64_t block)
{
    static char record[CS_HOLD_BYTES];
    const cs_label label = {source, cell, (int32_t)cs_record_room(cs_roster_cell(roster, cell).size, block)};
    memcpy(record, &label, sizeof label);
    cs_hold_add(&holds[roster->cell_of[source]], record, label.bytes);
}

static void relay(cs_hold *holds, int cells)
{
    for (int round = 0; round < cs_doubling_rounds(cells); round++) {
        int64_t leaving[MOST_RANKS] = {0};
        for (int cell = 0; cell < cells; cell++)
            if (cs_doubling_at(cells, round, cell).send_to >= 0)
                leaving[cell] = cs_hold_split(&holds[cell], cells, round, cell);
        for (int cell = 0; cell < cells; cell++) {
            const int sender = cs_doubling_at(cells, round, cell).receive_from;
            if (sender >= 0)
                cs_hold_add(&holds[cell], holds[sender].spare, leaving[sender]);
        }
    }
}

/* Members from `first_sender` on send every other cell a record, which a hold that overflowed would lose. */
static void relay_from(int size, const cs_roster *roster, int first_sender, int64_t block)
{
    static cs_hold *holds;
    holds = holds ? holds : zeroed(MOST_RANKS / 4, sizeof *holds);
    for (int cell = 0; cell < roster->cells; cell++)
        cs_hold_empty(&holds[cell]);
    for (int source = first_sender; source < size; source++)
        for (int cell = 0; cell < roster->cells; cell++)
            if (cell != roster->cell_of[source])
                load_record(holds, roster, source, cell, block);
    relay(holds, roster->cells);
    for (int cell = 0; cell < roster->cells; cell++) {
        char arrived[MOST_RANKS] = {0};
        for (int64_t at = 0; at < holds[cell].bytes; at += cs_label_of(holds[cell].records + at).bytes) {
            const cs_label label = cs_label_of(holds[cell].records + at);
            REQUIRE(label.cell == cell && !arrived[label.source]++);
        }
        for (int source = first_sender; source < size; source++)
            REQUIRE(arrived[source] == (roster->cell_of[source] != cell));
    }
}

static void play_relay(int size, placement how, const cs_roster *roster)
{
    const int64_t block = cs_hold_block_limit(size, roster->cells, roster->widest, CS_LENGTH_BYTES);
    REQUIRE(block >= 8 || size > 130 || how == WIDE || how == ONE_LARGE || how == PERMUTED);
    if (roster->cells > MOST_RANKS / 4)
        return;
    if (block > 0)
        relay_from(size, roster, 0, block);
    relay_from(size, roster, size - 1, 1);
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
