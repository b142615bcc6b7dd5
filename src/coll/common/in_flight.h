/* A window: pieces of blocks under way as messages on the private world, which complete first in, first out.
 *
 * Dense pieces travel from and to the program's buffer; the others through a place in the staging buffer.
 */
#ifndef CS_COLL_COMMON_IN_FLIGHT_H
#define CS_COLL_COMMON_IN_FLIGHT_H

#include "coll/common/message.h"

enum { CS_IN_FLIGHT_PRESET = 16, CS_IN_FLIGHT_MOST = 64 };

/* The parameter of every algorithm that uses one. */
#define CS_WINDOW_PARAMETER                                                                                  \
    {                                                                                                        \
        "window", 1, CS_IN_FLIGHT_MOST, CS_IN_FLIGHT_PRESET, "messages under way at once, in each direction" \
    }

typedef enum { CS_SENDING, CS_RECEIVING } cs_direction;

typedef struct {
    MPI_Request request;
    char *place;           /* where the message is, packed */
    const cs_block *block; /* to unpack into on arrival, or NULL */
    int64_t offset, bytes;
} cs_piece;

typedef struct {
    const cs_channel *channel;
    char *staging;
    int64_t stride;
    int width, places;
    int64_t posted, completed;
    cs_piece pieces[CS_IN_FLIGHT_MOST + 1];
} cs_in_flight;

/* `piece_bytes` is the most that a piece takes of the staging buffer: 0 where none needs a place there. */
void cs_in_flight_open(cs_in_flight *window, const cs_call *call, cs_direction direction, int64_t width,
                       int64_t piece_bytes);

static inline bool cs_in_flight_has_space(const cs_in_flight *window)
{
    return window->posted - window->completed < window->width;
}

static inline bool cs_in_flight_is_empty(const cs_in_flight *window)
{
    return window->posted == window->completed;
}

/* With `copy`, the block may change as soon as this returns. */
void cs_in_flight_send(cs_in_flight *window, int member, const cs_block *block, int64_t offset, int64_t bytes,
                       bool copy);

/* With no block, the piece stays packed in the staging buffer. */
void cs_in_flight_receive(cs_in_flight *window, int member, const cs_block *block, int64_t offset,
                          int64_t bytes);

/* The place of the oldest piece, if it has completed; else NULL. It stays until the next one completes. */
const char *cs_in_flight_complete(cs_in_flight *window);

#endif
