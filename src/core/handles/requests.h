/* Requests of the program's that collshim has a stake in, and what the calls that complete them owe it. */
#ifndef CS_CORE_HANDLES_REQUESTS_H
#define CS_CORE_HANDLES_REQUESTS_H

#include <mpi.h>
#include <stdatomic.h>

#include "base/map.h"

/* How a call of the program's comes to a watcher. */
typedef struct {
    bool may_test;   /* it may test a request in the library, which takes a step for each outstanding one */
    bool is_blocked; /* the program cannot go on before this one has settled */
} cs_attempt;

typedef struct cs_watcher {
    cs_map_entry entry;
    MPI_Request request;
    /* NULL, or what must be done before the request may complete. It does not wait for that, and returns true
     * once it is done. It sets *error where it has raised one, and has then disposed of *request. */
    bool (*settle)(struct cs_watcher *watcher, MPI_Request *request, cs_attempt attempt, int *error);
    /* The last call: it has settled, or its request has completed or been freed. */
    void (*forget)(struct cs_watcher *watcher);
    bool is_dormant; /* persistent and never started: it counts as complete, and is not settled */

    struct cs_watcher *next; /* of the same request, or of the same hold */
    int index;               /* in the array of the call that holds it */
} cs_watcher;

extern atomic_int cs_watched_requests;

void cs_requests_watch(cs_watcher *watcher);

/* For persistent requests that are being started. */
void cs_requests_wake(int count, const MPI_Request *requests);

/* For a call that has left a notification and does not wait. Whoever writes notifications is sent as many, so
 * now and then this reads them. That is seldom, since it lets the library progress where the program does
 * not: each turn takes a step for each outstanding collective, and Open MPI hangs where an MPI_Comm_idup has
 * come further on some ranks than on others when the next nonblocking call starts. */
void cs_requests_tidy(void);

/* Forgets them all. */
void cs_requests_stop(void);

/* The watchers of an array of requests, while one call of the program's works on it. */
typedef struct {
    MPI_Request *requests;
    cs_watcher *watchers; /* those that do not stand in the way */
    cs_watcher *hidden;   /* and those that have not settled: their requests read MPI_REQUEST_NULL */
    int hidden_count;
    int error;
    int failed;    /* with an error, the index of its request */
    bool all_done; /* set by the holder: the requests are complete, although they are not freed */
} cs_held_requests;

/* Declares a hold on an array, which ends with its scope. */
#define CS_HOLD_REQUESTS(name, count, array)                                                     \
    __attribute__((cleanup(cs_requests_release))) cs_held_requests name = {.requests = (array)}; \
    cs_requests_hold(&(name), count)

void cs_requests_hold(cs_held_requests *hold, int count);

/* Gives each hidden watcher a turn, up to the first error. True where none is left and there is no error.
 * With `is_blocked` the program needs them all. */
bool cs_requests_settle(cs_held_requests *hold, bool is_blocked);

/* Puts the hidden requests back into the array, unsettled. */
void cs_requests_reveal(cs_held_requests *hold);

void cs_requests_release(cs_held_requests *hold);

#endif
