#include "transport/shm/board.h"

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stddef.h>

#include "base/number.h"
#include "transport/topo/world.h"

enum { CLAIMS = 256, NAME_WORDS = CS_BOARD_NAME / 8 };

typedef struct {
    alignas(CS_CACHE_LINE) _Atomic uint64_t channel;
    _Atomic uint64_t sequence, entered, module, offset, kind, inside;
    _Atomic uint64_t name[NAME_WORDS];
} entry;

typedef struct {
    entry threads[CS_BOARD_THREADS];
    _Atomic int32_t world_rank;
    _Atomic int32_t processor; /* from 1: where its last call began */
} row;

static _Atomic uint64_t private_claims[CLAIMS];
static row private_row;

static struct {
    _Atomic uint64_t *claims;
    row *rows, *own;
    int count;
    atomic_uint threads;
} board;

static _Thread_local entry *own_entry;

#define PUT(word, value) atomic_store_explicit(&(word), value, memory_order_relaxed)
#define GET(word) atomic_load_explicit(&(word), memory_order_relaxed)

int64_t cs_board_bytes(void)
{
    return (int64_t)sizeof private_claims + cs_world.node_size * (int64_t)sizeof(row);
}

void cs_board_start(void *shared)
{
    board.claims = shared ? shared : private_claims;
    board.rows = shared ? (void *)(board.claims + CLAIMS) : &private_row;
    board.count = shared ? cs_world.node_size : 1;
    board.own = board.rows + (shared ? cs_world.node_rank : 0);
    PUT(board.own->world_rank, cs_world.rank);
}

static void put_name(entry *at, const char *name)
{
    for (size_t word = 0; word < NAME_WORDS; word++) {
        uint64_t part;
        __builtin_memcpy(&part, name + word * sizeof part, sizeof part);
        PUT(at->name[word], part);
    }
}

/* Others read that line, so it is written only on a change. */
static int note_processor(void)
{
    const int processor = sched_getcpu() + 1;
    if (GET(board.own->processor) != processor)
        PUT(board.own->processor, processor);
    return processor;
}

bool cs_board_shares_processor(void)
{
    const int processor = board.own ? note_processor() : 0;
    for (int index = 0; processor && index < board.count; index++)
        if (&board.rows[index] != board.own && GET(board.rows[index].processor) == processor)
            return true;
    return false;
}

void cs_board_enter(uint64_t channel, const char *name, uint64_t sequence, cs_kind kind, cs_place place,
                    uint64_t ticks)
{
    if (!own_entry)
        own_entry = &board.own->threads[atomic_fetch_add(&board.threads, 1) % CS_BOARD_THREADS];
    entry *at = own_entry;
    if (GET(at->channel) != channel) {
        PUT(at->channel, channel);
        put_name(at, name);
    }
    PUT(at->sequence, sequence);
    PUT(at->entered, ticks);
    PUT(at->module, place.module);
    PUT(at->offset, place.offset);
    PUT(at->kind, kind);
    PUT(at->inside, 1);
    note_processor();
}

void cs_board_leave(void)
{
    PUT(own_entry->inside, 0);
}

int cs_board_rows(void)
{
    return board.count;
}

void cs_board_read(int index, cs_board_row *copy)
{
    copy->world_rank = GET(board.rows[index].world_rank);
    for (int number = 0; number < CS_BOARD_THREADS; number++) {
        entry *at = &board.rows[index].threads[number];
        cs_board_entry *seen = &copy->threads[number];
        *seen = (cs_board_entry){.channel = GET(at->channel),
                                 .sequence = GET(at->sequence),
                                 .entered = GET(at->entered),
                                 .place = {GET(at->module), GET(at->offset)},
                                 .kind = (int32_t)GET(at->kind),
                                 .inside = (int32_t)GET(at->inside)};
        for (size_t word = 0; word < NAME_WORDS; word++) {
            uint64_t part = GET(at->name[word]);
            __builtin_memcpy(seen->name + word * sizeof part, &part, sizeof part);
        }
        seen->name[CS_BOARD_NAME - 1] = '\0';
    }
}

bool cs_board_claim(uint64_t key)
{
    return atomic_exchange(&board.claims[key % CLAIMS], key) != key;
}
