#include "cli/report/grid.h"

#include <math.h>
#include <stdlib.h>

#include "cli/report/value.h"

cs_grid cs_grid_make(int ranks, int most_rows)
{
    cs_grid grid = {.ranks = (int)cs_max(ranks, 1), .column_width = 1};
    grid.ranks_per_row = (int)cs_divide_up(grid.ranks, most_rows);
    grid.rows = (int)cs_divide_up(grid.ranks, grid.ranks_per_row);
    grid.cells = cs_required(calloc((size_t)grid.rows, sizeof *grid.cells));
    return grid;
}

void cs_grid_free(cs_grid *grid)
{
    free(grid->cells);
}

static void widen(cs_grid *grid)
{
    for (int index = 0; index < grid->rows * CS_GRID_LAYERS; index++) {
        double *cells = grid->cells[index / CS_GRID_LAYERS][index % CS_GRID_LAYERS];
        for (size_t column = 0; column < CS_GRID_COLUMNS; column++)
            cells[column] = column < CS_GRID_COLUMNS / 2 ? cells[2 * column] + cells[2 * column + 1] : 0;
    }
    grid->column_width *= 2;
}

void cs_grid_add(cs_grid *grid, int rank, int layer, double start, double end, double amount)
{
    if (end <= start || amount <= 0 || rank >= grid->ranks)
        return;
    while (end > grid->column_width * CS_GRID_COLUMNS)
        widen(grid);
    grid->end = fmax(grid->end, end);
    double *cells = grid->cells[rank / grid->ranks_per_row][layer];
    const double width = grid->column_width, density = amount / (end - start);
    for (int column = (int)(start / width); column * width < end; column++)
        cells[column] += density * (fmin(end, (column + 1) * width) - fmax(start, column * width));
}

static double mean_at(const cs_grid *grid, int row, int layer, int column)
{
    const int64_t ranks = cs_min(grid->ranks_per_row, grid->ranks - row * grid->ranks_per_row);
    return grid->cells[row][layer][column] / (double)ranks;
}

double cs_grid_largest(const cs_grid *grid)
{
    double largest = 0;
    for (int row = 0; row < grid->rows; row++)
        for (int layer = 0; layer < CS_GRID_LAYERS; layer++)
            for (int column = 0; column < CS_GRID_COLUMNS; column++)
                largest = fmax(largest, mean_at(grid, row, layer, column));
    return largest;
}

static json_t *row_json(const cs_grid *grid, int row, int layer, double full)
{
    char letters[CS_GRID_COLUMNS];
    const int columns = (int)ceil(grid->end / grid->column_width);
    for (int column = 0; column < columns; column++) {
        const double share = fmin(cs_ratio(mean_at(grid, row, layer, column), full), 1);
        letters[column] = (char)('a' + (share > 0 ? cs_max(lround(share * ('z' - 'a')), 1) : 0));
    }
    return json_stringn(letters, (size_t)columns);
}

json_t *cs_grid_json(const cs_grid *grid, double full)
{
    json_t *layers = json_array();
    for (int layer = 0; layer < CS_GRID_LAYERS; layer++) {
        json_t *rows = json_array();
        for (int row = 0; row < grid->rows; row++)
            json_array_append_new(rows, row_json(grid, row, layer, full));
        json_array_append_new(layers, rows);
    }
    return json_pack("{si si sf sf sf so}", "ranks", grid->ranks, "ranks_per_row", grid->ranks_per_row,
                     "column_width", grid->column_width, "end", grid->end, "full", full, "layers", layers);
}
