/* Requests of the program's that collshim has a stake in, and what the calls that complete them owe it. */
#ifndef CS_CORE_REQUESTS_H
#define CS_CORE_REQUESTS_H

#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct cs_watcher {
    MPI_Request request;
    /* NULL, or what must be done before the request may complete. It returns true once that is done, and with
     * `wait` only then. It sets *error where it has raised one, and has then disposed of *request. */
    bool (*settle)(struct cs_watcher *watcher, MPI_Request *request, bool wait, int *error);
    /* The last call: it has settled, or its request has completed or been freed. */
    void (*forget)(struct cs_watcher *watcher);
    bool is_dormant; /* persistent and never started: it counts as complete, and is not settled */

    struct cs_watcher *next;
    int index; /* in the array of the call that holds it */
    bool is_hidden;
} cs_watcher;

extern atomic_int cs_watched_requests;

void cs_requests_watch(cs_watcher *watcher);

/* For persistent requests that are being started. */
void cs_requests_wake(int count, const MPI_Request *requests);

/* Forgets them all. */
void cs_requests_stop(void);

/* The watchers of an array of requests, while one call of the program's works on it. */
typedef struct {
    MPI_Request *requests;
    cs_watcher *watchers;
    int hidden; /* requests that have not settled, and read MPI_REQUEST_NULL until the release */
    int error;
    int failed;    /* with an error, the index of its request */
    bool all_done; /* set by the holder: the requests are complete, although they are not freed */
} cs_held_requests;

typedef enum { CS_SETTLE_IF_READY, CS_SETTLE_NOW, CS_SETTLE_NEVER } cs_settling;

/* Declares a hold on an array, which ends with its scope. */
#define CS_HOLD_REQUESTS(name, count, array, settling)                                           \
    __attribute__((cleanup(cs_requests_release))) cs_held_requests name = {.requests = (array)}; \
    cs_requests_hold(&(name), count, settling)

void cs_requests_hold(cs_held_requests *hold, int count, cs_settling settling);
void cs_requests_release(cs_held_requests *hold);

#endif
