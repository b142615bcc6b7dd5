/* A random communicator, with its members known by their world ranks. */
#ifndef TESTS_RANDOM_TEAM_H
#define TESTS_RANDOM_TEAM_H

#include "model/dice.h"
#include "support/support.h"

typedef struct {
    int size;
    int members[MAX_RANKS];
} group;

typedef struct {
    MPI_Comm comm;
    const char *kind;
    bool inter;
    int rank; /* in `local` */
    int me;   /* in the world */
    group local;
    group remote; /* the peers: equal to `local` on an intracommunicator */
} team;

/* Collective over the world, with the same dice on all ranks. Every rank gets a communicator. */
team roll_team(dice shared);
void team_free(team *members);

/* Whether this rank's group is the one with the lower first member. Always so on an intracommunicator. */
bool in_first_group(const team *members);

typedef struct {
    int world_rank;
    int argument; /* as this rank must name it */
} root;

root roll_root(dice *shared, const team *members);

/* The size of the larger group. */
int most_peers(const team *members);

#endif
