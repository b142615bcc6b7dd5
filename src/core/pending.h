/* A nonblocking call whose verdict is still to come. */
#ifndef CS_CORE_PENDING_H
#define CS_CORE_PENDING_H

#include "call/access.h"
#include "check/vigil.h"
#include "core/registry.h"
#include "core/requests.h"

/* An envelope in a form that MPI_SUM merges: the sums, then how many ranks refuse the call, and how many
 * raise each flag. */
enum { CS_SUMMED_WORDS = 12 };

typedef struct cs_pending {
    cs_watcher watcher;
    cs_communicator *communicator; /* retained, like the call's types */
    cs_arguments arguments;
    cs_file_arguments file_arguments;
    cs_access access;
    cs_call call;
    cs_buffer room;
    cs_vigil vigil;
    MPI_Comm comm;        /* the program's */
    MPI_Request check;    /* the reduction */
    MPI_Request anchor;   /* never started; it keeps the reduction's communicator alive */
    MPI_Request finished; /* the library's request, while `check` is lent in its place */
    bool is_lent;         /* the program holds `check` as its own request */
    bool is_refused;      /* this rank has raised an error instead of making the call */
    uint64_t own[CS_SUMMED_WORDS], summed[CS_SUMMED_WORDS];
    struct cs_pending *next_orphan;
} cs_pending;

/* With `call` introduced, and room for its description unless memory is short. Never NULL. */
cs_pending *cs_pending_new(cs_communicator *communicator, const cs_arguments *arguments, const cs_site *site);

/* For a described call: starts the reduction on `over`. */
void cs_pending_start(cs_pending *pending, MPI_Comm over);

/* The same for a call that this rank will not make. The others learn of that, and raise an error too. */
void cs_pending_refuse(cs_pending *pending, MPI_Comm over);

/* Has the verdict given before *request completes; may replace that by an equivalent. */
void cs_pending_watch(cs_pending *pending, MPI_Request *request);

/* Does without a verdict. */
void cs_pending_abandon(cs_pending *pending);

/* Frees those that were abandoned and have ended since. */
void cs_pending_sweep(void);

#endif
