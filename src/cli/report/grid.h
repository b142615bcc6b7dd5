/* A picture of fixed size for any amount of data: rows of ranks, and columns of time or of a file's bytes
 * that grow twice as wide whenever something lies beyond the last. */
#ifndef CS_CLI_REPORT_GRID_H
#define CS_CLI_REPORT_GRID_H

#include <jansson.h>

enum { CS_GRID_COLUMNS = 1024, CS_GRID_LAYERS = 2 };

typedef struct {
    int ranks, ranks_per_row, rows;
    double column_width, end;
    double (*cells)[CS_GRID_LAYERS][CS_GRID_COLUMNS]; /* by row */
} cs_grid;

cs_grid cs_grid_make(int ranks, int most_rows);
void cs_grid_free(cs_grid *grid);

/* Spreads `amount` evenly from `start`, which is not negative, to `end`. */
void cs_grid_add(cs_grid *grid, int rank, int layer, double start, double end, double amount);

/* The most that a rank of a row has in any cell, on average. */
double cs_grid_largest(const cs_grid *grid);

/* A new object {"ranks", "ranks_per_row", "column_width", "end", "full", "layers"}. A layer has a string for
 * each row, with a letter for each column: 'a' for nothing, up to 'z' for `full` a rank. */
json_t *cs_grid_json(const cs_grid *grid, double full);

#endif
