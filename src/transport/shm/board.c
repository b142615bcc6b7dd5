#include "transport/shm/board.h"

#include <sched.h>
#include <stdalign.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "transport/topo/world.h"

enum { CLAIMS = 256, NAME_WORDS = CS_BOARD_NAME / 8, WAIT_WORDS = sizeof(cs_board_wait) / 8 };

/* The values of `inside`. */
enum { OUTSIDE, IN_CALL, IN_WAIT, POLLING };

static const double look_seconds = 0.04;

typedef struct {
    alignas(CS_CACHE_LINE) _Atomic uint64_t channel;
    _Atomic uint64_t sequence, entered, module, offset, kind, inside;
    _Atomic uint64_t name[NAME_WORDS];
    _Atomic uint64_t version; /* odd while `wait` is being written */
    _Atomic uint64_t wait[WAIT_WORDS];
} entry;

typedef struct {
    entry entries[CS_BOARD_ENTRIES];
    _Atomic int32_t world_rank, process;
    _Atomic int32_t processor; /* from 1: where its last call began */
    _Atomic uint64_t activity; /* as cs_board_look last saw it */
    _Atomic double active_at;
    alignas(CS_CACHE_LINE) _Atomic uint64_t calls;
    _Atomic uint32_t locks[CS_BOARD_LOCKS];
    _Atomic uint64_t accesses; /* those begun in the upper half, those running in the lower */
} row;

typedef struct {
    _Atomic uint64_t claims[CLAIMS];
    alignas(CS_CACHE_LINE) cs_board_times times;
} head;

static head private_head;
static row private_row;

static struct {
    head *head;
    row *rows, *own;
    int count;
    atomic_uint threads;
} board;

_Atomic uint64_t *cs_board_calls = &private_row.calls;

static _Thread_local entry *own_pair, *own_entry;

#define PUT(word, value) atomic_store_explicit(&(word), value, memory_order_relaxed)
#define GET(word) atomic_load_explicit(&(word), memory_order_relaxed)

int64_t cs_board_bytes(void)
{
    return (int64_t)sizeof(head) + cs_world.node_size * (int64_t)sizeof(row);
}

void cs_board_start(void *shared)
{
    board.head = shared ? shared : &private_head;
    board.rows = shared ? (void *)(board.head + 1) : &private_row;
    board.count = shared ? cs_world.node_size : 1;
    board.own = board.rows + (shared ? cs_world.node_rank : 0);
    cs_board_calls = &board.own->calls;
    PUT(board.own->world_rank, cs_world.rank);
    PUT(board.own->process, getpid());
}

void cs_board_stop(void)
{
    board.own = NULL;
    cs_board_calls = &private_row.calls;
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
    if (!own_pair)
        own_pair = &board.own->entries[atomic_fetch_add(&board.threads, 2) % CS_BOARD_ENTRIES];
    entry *at = own_entry = own_pair + !sequence;
    if (GET(at->channel) != channel || !sequence) {
        PUT(at->channel, channel);
        put_name(at, name);
    }
    PUT(at->sequence, sequence);
    PUT(at->entered, ticks);
    PUT(at->module, place.module);
    PUT(at->offset, place.offset);
    PUT(at->kind, kind);
    PUT(at->inside, IN_CALL);
    if (board.count > 1)
        note_processor();
}

void cs_board_rename(uint64_t channel, const char *name)
{
    for (int index = 0; board.own && index < CS_BOARD_ENTRIES; index++)
        if (GET(board.own->entries[index].channel) == channel)
            put_name(&board.own->entries[index], name);
}

void cs_board_leave(void)
{
    PUT(own_entry->inside, OUTSIDE);
}

bool cs_board_is_inside(void)
{
    return own_entry && GET(own_entry->inside) != OUTSIDE && GET(own_entry->inside) != POLLING;
}

bool cs_board_is_polling(void)
{
    return own_entry && GET(own_entry->inside) == POLLING;
}

cs_kind cs_board_last_kind(void)
{
    return own_entry && board.own ? (cs_kind)GET(own_entry->kind) : CS_KIND_COUNT;
}

void cs_board_show_wait(const cs_board_wait *wait)
{
    entry *at = own_entry;
    if (!at)
        return;
    const uint64_t version = GET(at->version) | 1;
    const size_t bytes = offsetof(cs_board_wait, needs) + (size_t)wait->need_count * sizeof *wait->needs;
    PUT(at->version, version);
    for (size_t word = 0; word < bytes / sizeof(uint64_t); word++) {
        uint64_t part;
        memcpy(&part, (const char *)wait + word * sizeof part, sizeof part);
        atomic_store_explicit(&at->wait[word], part, memory_order_release);
    }
    atomic_store_explicit(&at->version, version + 1, memory_order_release);
    PUT(at->inside, wait->traits & CS_WAITS_BY_POLLING ? POLLING : IN_WAIT);
}

void cs_board_replace_lock(uint32_t old_key, uint32_t new_key)
{
    for (int index = 0; index < CS_BOARD_LOCKS; index++) {
        if (GET(board.own->locks[index]) == old_key) {
            PUT(board.own->locks[index], new_key);
            return;
        }
    }
}

void cs_board_begin_access(void)
{
    if (board.own)
        board.own->accesses += (UINT64_C(1) << 32) + 1;
}

void cs_board_end_access(void)
{
    if (board.own)
        board.own->accesses--;
}

cs_board_accesses cs_board_accesses_of(int index)
{
    const uint64_t accesses = board.rows[index].accesses;
    return (cs_board_accesses){GET(board.rows[index].process), (uint32_t)(accesses >> 32),
                               (uint32_t)accesses};
}

void cs_board_look(double now)
{
    double last = board.head->times.looked_at;
    if (now < last + look_seconds ||
        !atomic_compare_exchange_strong(&board.head->times.looked_at, &last, now))
        return;
    for (row *rank = board.rows; rank < board.rows + board.count; rank++) {
        uint64_t activity = 1 + GET(rank->calls);
        for (int number = 0; number < CS_BOARD_ENTRIES; number++)
            activity += GET(rank->entries[number].entered);
        if (activity != GET(rank->activity)) {
            PUT(rank->activity, activity);
            PUT(rank->active_at, now);
        }
    }
}

double cs_board_active_at(void)
{
    double latest = 0;
    for (const row *rank = board.rows; rank < board.rows + board.count; rank++) {
        const double active_at = GET(rank->active_at);
        latest = active_at > latest ? active_at : latest;
    }
    return latest;
}

cs_board_times *cs_board_node_times(void)
{
    return &board.head->times;
}

int cs_board_rows(void)
{
    return board.count;
}

static void read_wait(const entry *at, cs_board_wait *wait)
{
    const uint64_t version = atomic_load_explicit(&at->version, memory_order_acquire);
    for (size_t word = 0; word < WAIT_WORDS; word++) {
        const uint64_t part = atomic_load_explicit(&at->wait[word], memory_order_acquire);
        memcpy((char *)wait + word * sizeof part, &part, sizeof part);
    }
    if (version % 2 || version != GET(at->version))
        *wait = (cs_board_wait){0};
}

static void read_entry(const entry *at, cs_board_entry *seen)
{
    const uint64_t inside = GET(at->inside);
    *seen = (cs_board_entry){.channel = GET(at->channel),
                             .sequence = GET(at->sequence),
                             .entered = GET(at->entered),
                             .place = {GET(at->module), GET(at->offset)},
                             .kind = (int32_t)GET(at->kind),
                             .inside = inside != OUTSIDE};
    for (size_t word = 0; word < NAME_WORDS; word++) {
        const uint64_t part = GET(at->name[word]);
        memcpy(seen->name + word * sizeof part, &part, sizeof part);
    }
    seen->name[CS_BOARD_NAME - 1] = '\0';
    if (inside >= IN_WAIT)
        read_wait(at, &seen->wait);
}

void cs_board_read(int index, cs_board_row *copy)
{
    const row *rank = &board.rows[index];
    copy->world_rank = GET(rank->world_rank);
    copy->active_at = GET(rank->active_at);
    for (int number = 0; number < CS_BOARD_LOCKS; number++)
        copy->locks[number] = GET(rank->locks[number]);
    for (int number = 0; number < CS_BOARD_ENTRIES; number++)
        read_entry(&rank->entries[number], &copy->entries[number]);
    /* Nothing marks the end of a wait by polling but the next call. */
    for (cs_board_entry *pair = copy->entries; pair < copy->entries + CS_BOARD_ENTRIES; pair += 2)
        if ((pair[1].wait.traits & CS_WAITS_BY_POLLING) && pair[1].entered < pair[0].entered)
            pair[1] = (cs_board_entry){0};
}

bool cs_board_claim(uint64_t key)
{
    return atomic_exchange(&board.head->claims[key % CLAIMS], key) != key;
}
