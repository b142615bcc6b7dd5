#include "coll/wave.h"

#include "coll/bulletin.h"
#include "coll/message.h"
#include "coll/routes.h"

/* A ring holds a part for each turn, with a head each, and then a message for each of its owner's duties,
 * with a head for every seat. */
typedef struct {
    cs_freight *freight;
    const cs_channel *channel;
    int seats, most_turns;
    int first_round, turns;
    cs_ring *ring;
} wave;

static cs_bulletin *part_in(const wave *at, cs_ring *ring, int turn)
{
    return cs_bulletin_at(ring, turn * cs_bulletin_room(at->freight->part_bytes));
}

static cs_bulletin *message_in(const wave *at, cs_ring *ring, int turn)
{
    return cs_bulletin_at(ring,
                          at->most_turns * cs_bulletin_room(at->freight->part_bytes) +
                              cs_wave_duty(turn, at->seats) * cs_bulletin_room(at->freight->coming_bytes));
}

static int first_head_of_message(const wave *at, int turn)
{
    return at->most_turns + cs_wave_duty(turn, at->seats) * at->seats;
}

static int partner_in(const wave *at, int turn)
{
    const cs_roster *roster = &at->channel->roster;
    return cs_wave_partner(roster->cells, at->first_round + turn, roster->cell_of[at->channel->team->member]);
}

static int partners_agent(const wave *at, int turn)
{
    const cs_cell partner = cs_roster_cell(&at->channel->roster, partner_in(at, turn));
    return partner.members[cs_wave_agent(turn, partner.size)];
}

static int64_t merge_parts(const wave *at, int turn, char *to)
{
    int64_t held = 0;
    for (int seat = 0; seat < at->seats; seat++) {
        cs_ring *ring = cs_bulletin_await(at->freight->call, seat, turn);
        const cs_bulletin *part = part_in(at, ring, turn);
        if (part->bytes)
            held = at->freight->merge(at->freight, to, held, part->data, part->bytes);
        cs_bulletin_leave(ring, turn);
    }
    return held;
}

static void act_as_agent(const wave *at)
{
    const cs_channel *channel = at->channel;
    const cs_freight *freight = at->freight;
    MPI_Request sends[CS_WAVE_MOST], receives[CS_WAVE_MOST];
    char *leaving = cs_staging(freight->call);
    int duties = 0;
    for (int turn = channel->seat; turn < at->turns; turn += at->seats, duties++) {
        cs_bulletin *coming = message_in(at, at->ring, turn);
        const int peer = partners_agent(at, turn);
        if (peer == channel->team->member) {
            sends[duties] = receives[duties] = MPI_REQUEST_NULL;
            coming->bytes = merge_parts(at, turn, coming->data);
            continue;
        }
        cs_message_receive(channel, peer, coming->data, freight->coming_bytes, &receives[duties]);
        cs_message_send(channel, peer, leaving, merge_parts(at, turn, leaving), &sends[duties]);
        leaving += cs_round_up(freight->leaving_bytes, CS_CACHE_LINE);
    }
    for (int duty = 0; duty < duties; duty++) {
        const int turn = channel->seat + duty * at->seats;
        if (receives[duty] != MPI_REQUEST_NULL)
            message_in(at, at->ring, turn)->bytes = cs_message_await_bytes(&receives[duty]);
        cs_bulletin_show_all(freight->call, at->ring, first_head_of_message(at, turn));
    }
    cs_messages_await(sends, duties);
}

static void run_wave(wave *at)
{
    cs_freight *freight = at->freight;
    at->ring = cs_bulletins_begin(freight->call, first_head_of_message(at, at->most_turns - 1) + at->seats);
    for (int turn = 0; turn < at->turns; turn++) {
        cs_bulletin *part = part_in(at, at->ring, turn);
        part->bytes = freight->pack(freight, partner_in(at, turn), part->data);
        cs_bulletin_show(freight->call, at->ring, turn, cs_wave_agent(turn, at->seats));
    }
    act_as_agent(at);
    for (int turn = 0; turn < at->turns; turn++) {
        const int head = first_head_of_message(at, turn) + at->channel->seat;
        cs_ring *ring = cs_bulletin_await(freight->call, cs_wave_agent(turn, at->seats), head);
        const cs_bulletin *message = message_in(at, ring, turn);
        freight->take(freight, message->data, message->bytes);
        cs_bulletin_leave(ring, head);
    }
}

void cs_waves_run(cs_freight *freight)
{
    const cs_channel *channel = freight->call->channel;
    const int cells = channel->roster.cells;
    wave at = {.freight = freight,
               .channel = channel,
               .seats = channel->cell.size,
               .most_turns = cs_wave_turns(cells, channel->roster.widest)};
    for (; at.first_round < cells; at.first_round += at.turns) {
        at.turns = (int)cs_min(at.most_turns, cells - at.first_round);
        run_wave(&at);
    }
}

int64_t cs_wave_seat_limit(const cs_case *given, int64_t label, int parts)
{
    const int64_t turns = cs_wave_turns(given->cells, given->widest), widest = given->widest;
    const bool even = given->cells * widest == given->ranks;
    /* The most duties that an agent has, and the most seats that their messages are for. */
    const int64_t duties = even ? cs_divide_up(turns, widest) : turns;
    const int64_t seats = even ? duties * widest : turns + widest - 1;
    if (turns + seats > CS_RING_SLOTS)
        return 0;
    const int64_t fixed = (turns + duties) * CS_BULLETIN_OVERHEAD + (turns + duties * parts) * label;
    return (CS_RING_BYTES - fixed) / (turns * widest + seats * parts);
}

double cs_wave_overhead(const cs_case *given)
{
    const int turns = cs_wave_turns(given->cells, given->widest);
    return (double)cs_divide_up(given->cells, turns) * cs_machine.latency +
           (double)cs_divide_up(given->cells, given->widest) *
               (cs_machine.message + 3 * given->widest * cs_machine.handshake);
}
