/* A visit: one thread's stay on a communicator for one call. It holds the communicator, a workspace and a
 * seat on the board, and gives them back however it ends, a C++ exception from an error handler included.
 */
#ifndef CS_CORE_VISIT_H
#define CS_CORE_VISIT_H

#include "core/memo.h"
#include "core/registry.h"

typedef struct {
    cs_communicator *communicator; /* NULL until the visit has begun */
    uint64_t entered;
    cs_workspace *workspace;
    cs_call *call; /* the memo's */
    cs_memo *memo;

    cs_memo spare; /* for a call without data, or without memory */
} cs_visit;

/* Declares a visit that ends with its scope. */
#define CS_VISIT(name)                                    \
    __attribute__((cleanup(cs_visit_end))) cs_visit name; \
    (name).communicator = NULL

/* Numbers the call, and sets what stands above the description in visit->call. Where another thread is in a
 * call on the communicator, that is a finding; the visit then waits its turn, or returns false if the error
 * is to be raised. */
bool cs_visit_begin(cs_visit *visit, cs_communicator *communicator, const cs_arguments *arguments);
void cs_visit_end(cs_visit *visit);

/* Before the first wait: starts the call's clock, and puts it on the board. */
void cs_visit_show(cs_visit *visit);

/* Whether this very thread is in a call on it: the library is calling an error handler of the program's. */
bool cs_visit_is_nested(const cs_communicator *communicator);

/* At the communicator's first recorded call. */
cs_ledger *cs_visit_open_ledger(const cs_visit *visit);

/* What a visit sets in a call, for one that makes none. */
void cs_visit_introduce(cs_call *call, cs_communicator *communicator, const cs_arguments *arguments,
                        const cs_site *site);

#endif
