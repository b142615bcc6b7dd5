/* The node's status board: where each of its ranks was last seen, for any waiting rank there to report. */
#ifndef CS_TRANSPORT_SHM_BOARD_H
#define CS_TRANSPORT_SHM_BOARD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/kind.h"
#include "base/place.h"

/* A rank's threads take pairs of its entries in turn, and share them where there are more. The first of a
 * pair is for collective calls, and the second for the others. */
enum { CS_BOARD_ENTRIES = 8, CS_BOARD_NAME = 64, CS_BOARD_NEEDS = 8, CS_BOARD_LOCKS = 4 };

typedef enum { CS_NEED_MESSAGE, CS_NEED_RECEIVE, CS_NEED_CALL, CS_NEED_EPOCH, CS_NEED_LOCK } cs_need_kind;

/* For a need's peer and tag. */
enum { CS_NEED_ANY = -1 };

/* What a waiting rank needs another to do. */
typedef struct {
    int32_t kind;
    int32_t peer; /* a world rank */
    int32_t tag;
    uint32_t
        peer_wait; /* not 0: the peer has promised that it will not, before its wait of that number ends */
} cs_board_need;

/* The traits of a wait. */
enum {
    CS_WAITS_FOR_ANY = 1 << 0,    /* one need that is met ends it */
    CS_WAITS_FOR_MORE = 1 << 1,   /* it has needs that are not listed */
    CS_WAITS_FOR_ALL = 1 << 2,    /* it cannot end before every member has made the call */
    CS_WAITS_FOR_GOOD = 1 << 3,   /* in MPI_Finalize: the rank will do nothing more */
    CS_WAITS_IN_LIBRARY = 1 << 4, /* where no watchdog runs */
    CS_WAITS_IDLY = 1 << 5,       /* it may well last the whole run */
    CS_WAITS_BY_POLLING = 1 << 6, /* the program repeats a call that returns at once */
    CS_WAITS_UNPROVEN = 1 << 7,   /* it may end by itself, or run the program's code: it promises nothing */
    CS_WAITS_IN_TURN = 1 << 8,    /* after its listed need, the call goes on to wait for every member */
};

/* The world ranks first, first + stride, and so on. The count is 0 where they do not run like that. */
typedef struct {
    int32_t first, stride, count;
} cs_board_members;

/* A long wait. A reader sees it whole, or as all zero. */
typedef struct {
    uint32_t number; /* among the rank's long waits, from 1 */
    uint32_t traits;
    cs_place origin; /* where the program made the handle */
    cs_board_members members;
    int32_t need_count;
    cs_board_need needs[CS_BOARD_NEEDS];
} cs_board_wait;

/* Written without a lock: a reader may see a mix of two calls, and takes it as a lead only. */
typedef struct {
    uint64_t channel;  /* the handle's id */
    uint64_t sequence; /* 0 where the call is not collective */
    uint64_t entered;  /* cs_ticks(); 0: the entry was never used */
    cs_place place;
    int32_t kind;
    int32_t inside; /* the call has not returned */
    char name[CS_BOARD_NAME];
    cs_board_wait wait;
} cs_board_entry;

typedef struct {
    int32_t world_rank;
    double active_at;               /* when cs_board_look last found that it had begun a call */
    uint32_t locks[CS_BOARD_LOCKS]; /* keys of the locks that it holds on windows, or 0 */
    cs_board_entry entries[CS_BOARD_ENTRIES];
} cs_board_row;

/* What the node's watchdogs have done, in cs_seconds(), so that one does it for all. */
typedef struct {
    _Atomic double looked_at, watched_at, surveyed_at, stall_at;
    atomic_int stall_reporter; /* a world rank */
} cs_board_times;

/* The board needs this many zeroed bytes that the node shares. With NULL, it holds this rank alone. */
int64_t cs_board_bytes(void);
void cs_board_start(void *shared);
void cs_board_stop(void);

/* `name` has CS_BOARD_NAME bytes. */
void cs_board_enter(uint64_t channel, const char *name, uint64_t sequence, cs_kind kind, cs_place place,
                    uint64_t ticks);
void cs_board_leave(void);
void cs_board_rename(uint64_t channel, const char *name);

/* What the thread's entry says. A wait by polling is inside no call. The kind is CS_KIND_COUNT for none. */
bool cs_board_is_inside(void);
bool cs_board_is_polling(void);
cs_kind cs_board_last_kind(void);

/* Adds to the thread's entry, until it enters or leaves a call. */
void cs_board_show_wait(const cs_board_wait *wait);

/* Replaces one of the rank's keys, where it has that one. */
void cs_board_replace_lock(uint32_t old_key, uint32_t new_key);

/* The accesses to files that the library makes for a rank. */
typedef struct {
    int32_t process;
    uint32_t begun, running;
} cs_board_accesses;

void cs_board_begin_access(void);
void cs_board_end_access(void);
cs_board_accesses cs_board_accesses_of(int index);

/* Shows that the rank is active, for a call that takes no entry. */
extern _Atomic uint64_t *cs_board_calls;
static inline void cs_board_count_call(void)
{
    atomic_store_explicit(cs_board_calls, atomic_load_explicit(cs_board_calls, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

/* Brings the rows' `active_at` up to date, unless another rank just has. */
void cs_board_look(double now);

/* The latest `active_at` of all rows. */
double cs_board_active_at(void);

cs_board_times *cs_board_node_times(void);

/* Whether another rank was last seen on the processor that this thread runs on. */
bool cs_board_shares_processor(void);

/* The ranks on the board, and a copy of one's row. */
int cs_board_rows(void);
void cs_board_read(int index, cs_board_row *copy);

/* True for the first rank of the node to claim `key`, so that one speaks for all. */
bool cs_board_claim(uint64_t key);

#endif
