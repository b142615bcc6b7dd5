/* The node's status board: where each of its ranks was last seen, for any waiting rank there to report. */
#ifndef CS_TRANSPORT_SHM_BOARD_H
#define CS_TRANSPORT_SHM_BOARD_H

#include <stdbool.h>
#include <stdint.h>

#include "base/kind.h"
#include "base/place.h"

/* A rank's threads take its entries in turn, and share them where there are more. */
enum { CS_BOARD_THREADS = 4, CS_BOARD_NAME = 64 };

/* Written without a lock: a reader may see a mix of two calls, and takes it as a lead only. */
typedef struct {
    uint64_t channel;  /* the communicator's id */
    uint64_t sequence; /* 0: the entry was never used */
    uint64_t entered;  /* cs_ticks() */
    cs_place place;
    int32_t kind;
    int32_t inside; /* the call has not returned */
    char name[CS_BOARD_NAME];
} cs_board_entry;

typedef struct {
    int32_t world_rank;
    cs_board_entry threads[CS_BOARD_THREADS];
} cs_board_row;

/* The board needs this many zeroed bytes that the node shares. With NULL, it holds this rank alone. */
int64_t cs_board_bytes(void);
void cs_board_start(void *shared);

/* `name` has CS_BOARD_NAME bytes. */
void cs_board_enter(uint64_t channel, const char *name, uint64_t sequence, cs_kind kind, cs_place place,
                    uint64_t ticks);
void cs_board_leave(void);

/* Whether another rank was last seen on the processor that this thread runs on. */
bool cs_board_shares_processor(void);

/* The ranks on the board, and a copy of one's row. */
int cs_board_rows(void);
void cs_board_read(int index, cs_board_row *copy);

/* True for the first rank of the node to claim `key`, so that one speaks for all. */
bool cs_board_claim(uint64_t key);

#endif
