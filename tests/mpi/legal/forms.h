/* Any collective in any form, on ints, with wild values in the arguments that MPI ignores. */
#ifndef TESTS_LEGAL_FORMS_H
#define TESTS_LEGAL_FORMS_H

#include "legal/legal.h"

typedef enum { BLOCKING, NONBLOCKING, PERSISTING, FORMS } form;

enum { MOST_INTS = 8 };

typedef struct {
    int kind;
    MPI_Comm comm;
    int count;         /* for each block, up to MOST_INTS */
    bool in_place;     /* where the call and the communicator allow it */
    MPI_Datatype type; /* of one int; not a reduction's */

    /* Set by the call. */
    bool inter, is_root, stands_by;
    int rank, peers, root;
    int send[RANKS * MOST_INTS], receive[RANKS * MOST_INTS];
    int counts[RANKS], places[RANKS], byte_places[RANKS];
    MPI_Datatype types[RANKS];
} any_call;

/* Makes the call, with the last rank as its root; between groups, the last rank of world rank 0's group.
 * *request is null after a blocking call, and not started after a persistent one. */
void call_make(any_call *call, form how, MPI_Request *request);

/* Puts the buffers back as they were before the call. */
void call_refill(any_call *call);

void call_verify(const any_call *call);

#endif
