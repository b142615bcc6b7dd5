/* A parcel: some of the bytes of one window of the file, with a description of where they lie.
 *
 * A regular view travels as its whole layout, which is a few hundred bytes however many pieces it has. Of an
 * irregular one only the strips in the parcel travel. The data follows the description.
 */
#ifndef CS_IO_PARCEL_H
#define CS_IO_PARCEL_H

#include <stdalign.h>

#include "call/view.h"
#include "io/coverage.h"

enum { CS_LEAST_PARCEL = 8 * CS_KIB, CS_LARGEST_LAYOUT = CS_LEAST_PARCEL / 2 };

typedef enum {
    CS_TO_WRITE,
    CS_TO_READ, /* the receiver fills in the data, and hands it back */
    CS_TO_MARK, /* it has no data */
} cs_parcel_errand;

typedef struct {
    alignas(CS_CACHE_LINE) cs_parcel_errand errand;
    int sender;   /* a member; set only by the carrier */
    bool is_last; /* of its sender for this window and errand */
    bool has_layout;
    int64_t bytes;     /* of the file that it describes */
    int64_t described; /* bytes of description */
    int64_t stream;    /* where they start in the view's stream */
    int64_t origin;    /* the view's displacement, counted from the window */
} cs_parcel;

/* The size without the data. */
static inline int64_t cs_parcel_head(const cs_parcel *parcel)
{
    return (int64_t)sizeof *parcel + cs_round_up(parcel->described, CS_CACHE_LINE);
}

static inline char *cs_parcel_data(cs_parcel *parcel)
{
    return (char *)parcel + cs_parcel_head(parcel);
}

/* Both begin a parcel of at most `room` bytes, all but its data. */

/* With as many of the bytes [start, end) of the view's stream as fit. They lie in the window at
 * `window_start`. */
void cs_parcel_of_view(cs_parcel *parcel, int64_t room, cs_parcel_errand errand, const cs_view *view,
                       int64_t start, int64_t end, int64_t window_start);

/* With the marked bytes from *start on, which it moves past those that fit. */
void cs_parcel_of_coverage(cs_parcel *parcel, int64_t room, cs_parcel_errand errand,
                           const cs_coverage *coverage, int64_t *start);

/* Copies `data` to its places in the window, unless that is NULL, and marks them, unless `coverage` is. */
void cs_parcel_scatter(const cs_parcel *parcel, const char *data, char *window, cs_coverage *coverage);

void cs_parcel_gather(const cs_parcel *parcel, char *data, const char *window);

#endif
