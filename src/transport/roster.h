/* A roster sorts a channel's members into cells. A cell is the members that share memory: normally those of
 * one node. A member without shared memory is a cell by itself. Pure arithmetic. */
#ifndef CS_TRANSPORT_ROSTER_H
#define CS_TRANSPORT_ROSTER_H

#include <stdint.h>

typedef struct {
    int cells;    /* numbered in the order of their lowest members */
    int widest;   /* the most members in one */
    int *cell_of; /* by member */
    int *members; /* cell after cell, rising within each */
    int *first;   /* by cell, and one past the last: where it starts in `members` */
} cs_roster;

/* A member's index in `members` is its seat. Seat 0 is the leader's. */
typedef struct {
    const int *members;
    int size;
} cs_cell;

/* The ints that a roster needs. */
static inline int64_t cs_roster_room(int members, int nodes)
{
    return 3 * (int64_t)members + 1 + nodes;
}

/* Builds it in `room`, which starts with each member's node, or -1 for a member that shares no memory. */
cs_roster cs_roster_make(int *room, int members, int nodes);

static inline cs_cell cs_roster_cell(const cs_roster *roster, int cell)
{
    return (cs_cell){roster->members + roster->first[cell], roster->first[cell + 1] - roster->first[cell]};
}

#endif
