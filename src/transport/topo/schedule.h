/* Who talks to whom in which round. Pure arithmetic. */
#ifndef CS_TRANSPORT_TOPO_SCHEDULE_H
#define CS_TRANSPORT_TOPO_SCHEDULE_H

#include <stdbool.h>

/* A round-robin tournament: every two members meet in exactly one round. With an even size nobody is idle;
 * with an odd one, the idle member is its own partner. */
static inline int cs_matching_rounds(int size)
{
    return size % 2 ? size : size - 1;
}

static inline int cs_matching_partner(int size, int round, int member)
{
    int circle = cs_matching_rounds(size);
    if (member == circle)
        return round % 2 ? (round + circle) / 2 : round / 2;
    int partner = round >= member ? round - member : round - member + circle;
    return partner == member && circle < size ? circle : partner;
}

/* Recursive doubling, after which every member holds each member's part exactly once. The members past the
 * largest power of two hand their parts in during the first round, and are sent the total in the last. */
typedef struct {
    int send_to, receive_from; /* -1: nobody */
    bool replaces;             /* what arrives is the total, not a part to add */
} cs_doubling_step;

static inline int cs_doubling_levels(int size)
{
    return 31 - __builtin_clz((unsigned)size);
}

static inline int cs_doubling_rounds(int size)
{
    return cs_doubling_levels(size) + 2;
}

static inline cs_doubling_step cs_doubling_at(int size, int round, int member)
{
    int levels = cs_doubling_levels(size);
    int core = 1 << levels;
    int guest = member < size - core ? member + core : -1;
    int host = member >= core ? member - core : -1;
    if (round == 0)
        return (cs_doubling_step){host, guest, false};
    if (round > levels)
        return (cs_doubling_step){guest, host, true};
    int partner = host < 0 ? member ^ (1 << (round - 1)) : -1;
    return (cs_doubling_step){partner, partner, false};
}

/* Whether what `member` holds for `destination` goes with its message of this round, if it sends one. */
static inline bool cs_doubling_passes_on(int size, int round, int member, int destination)
{
    if (round == 0 || round > cs_doubling_levels(size))
        return destination != member;
    return (destination ^ member) >> (round - 1) & 1;
}

#endif
