#include "transport/roster.h"

static void number_cells(cs_roster *roster, int members, int *cell_of_node, int nodes)
{
    for (int node = 0; node < nodes; node++)
        cell_of_node[node] = -1;
    for (int member = 0; member < members; member++) {
        const int node = roster->cell_of[member];
        if (node >= 0 && cell_of_node[node] < 0)
            cell_of_node[node] = roster->cells++;
        roster->cell_of[member] = node < 0 ? roster->cells++ : cell_of_node[node];
    }
}

cs_roster cs_roster_make(int *room, int members, int nodes)
{
    cs_roster roster = {.cell_of = room, .members = room + members, .first = room + 2 * (int64_t)members};
    number_cells(&roster, members, roster.first + members + 1, nodes);

    /* A counting sort, in which `first` holds sizes, then ends, then starts. */
    for (int cell = 0; cell <= roster.cells; cell++)
        roster.first[cell] = 0;
    for (int member = 0; member < members; member++)
        if (++roster.first[roster.cell_of[member]] > roster.widest)
            roster.widest++;
    for (int cell = 1; cell <= roster.cells; cell++)
        roster.first[cell] += roster.first[cell - 1];
    for (int member = members - 1; member >= 0; member--)
        roster.members[--roster.first[roster.cell_of[member]]] = member;
    return roster;
}
