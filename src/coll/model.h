/* The cost model, by which `auto` chooses at scales that nobody measured. docs/algorithms.md states it.
 *
 * Costs are nanoseconds after the agreement, which a call pays whoever moves its data.
 */
#ifndef CS_COLL_MODEL_H
#define CS_COLL_MODEL_H

#include <stdbool.h>

#include "agree/header.h"
#include "base/kind.h"

/* A call is sparse where no rank sends to more peers than this. */
enum { CS_FEW_PEERS = 32 };

/* All that a choice may depend on: values that every member holds alike. */
typedef struct {
    cs_tunable tunable;
    int ranks, node_groups, max_ppn;
    bool two_groups;
    int64_t largest; /* the model takes every block to be this large */
    int64_t element; /* bytes of one in a reduction */
    uint32_t flags;
} cs_case;

/* A cluster with a 100 Gbit/s RDMA link on each node. */
static const struct {
    double latency;   /* of a message */
    double message;   /* a rank's own time for one */
    double link;      /* per byte; a node's ranks share it */
    double copy;      /* per byte that a rank copies or combines */
    double block;     /* to handle one */
    double handshake; /* through shared memory */
} cs_machine = {1500, 300, 0.08, 0.1, 5, 100};

/* `auto` leaves a call to the library unless that costs this many times as much as collshim's best. */
static const double cs_clear_win = 1.25;

/* How many peers a rank sends to. */
double cs_model_peers(const cs_case *given);

/* Each block goes straight to its rank, `in_flight` of them at a time. */
double cs_model_direct(const cs_case *given, int in_flight);

/* Bruck's exchange, a tree, and halving, where a block takes `bytes` in a message. */
double cs_model_bruck(const cs_case *given, int radix, double bytes);
double cs_model_tree(const cs_case *given, int radix, double bytes);
double cs_model_halving(const cs_case *given);
double cs_model_ring(const cs_case *given);

/* The best textbook algorithm for a one-block call, run by `ranks` with `ppn` on a node: recursive doubling,
 * halving and then doubling, or a ring. */
double cs_model_one_block(const cs_case *given, int ranks, int ppn);

/* The best of the textbook algorithms that MPI libraries have for the call. */
double cs_model_library(const cs_case *given);

#endif
