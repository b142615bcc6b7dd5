#include "datatype/array.h"

#include "base/number.h"

/* The dimension that is the `step`-th fastest in memory. */
static int64_t dimension_of(int64_t step, int64_t dimensions, int64_t order)
{
    return order == MPI_ORDER_C ? dimensions - 1 - step : step;
}

/* Indices [start, start + count) of one dimension. */
static cs_part slice(cs_arena *arena, cs_part part, int64_t start, int64_t count, int64_t stride)
{
    return cs_build_shift(arena, cs_build_loop(arena, part, count, stride),
                          cs_arena_multiply(arena, start, stride));
}

cs_part cs_build_subarray(cs_arena *arena, const int64_t *values, cs_part element, int64_t extent)
{
    int64_t dimensions = values[0];
    const int64_t *sizes = values + 1;
    const int64_t *subsizes = sizes + dimensions;
    const int64_t *starts = subsizes + dimensions;
    int64_t order = starts[dimensions];
    for (int64_t step = 0; step < dimensions; step++) {
        int64_t d = dimension_of(step, dimensions, order);
        element = slice(arena, element, starts[d], subsizes[d], extent);
        extent = cs_arena_multiply(arena, extent, sizes[d]);
    }
    return element;
}

/* Every distribution deals blocks of some length to the processes in turn. */
static int64_t block_length(int64_t distribution, int64_t argument, int64_t size, int64_t processes)
{
    if (distribution == MPI_DISTRIBUTE_NONE)
        return cs_divide_up(size, processes);
    if (argument != MPI_DISTRIBUTE_DFLT_DARG)
        return argument;
    return distribution == MPI_DISTRIBUTE_CYCLIC ? 1 : cs_divide_up(size, processes);
}

/* The blocks of one dimension that fall to process `me`: whole ones, then perhaps a short one. */
static cs_part deal(cs_arena *arena, cs_part part, int64_t stride, int64_t size, int64_t length,
                    int64_t processes, int64_t me)
{
    if (size <= 0 || length <= 0)
        return (cs_part){0};
    int64_t whole = size / length;
    int64_t mine = whole / processes + (me < whole % processes);
    cs_part_list list = {0};
    if (mine > 0) {
        cs_part first = slice(arena, part, me * length, length, stride);
        int64_t period = mine > 1 ? cs_arena_multiply(arena, processes * length, stride) : 0;
        cs_build_append(arena, &list, cs_build_loop(arena, first, mine, period));
    }
    if (whole % processes == me)
        cs_build_append(arena, &list, slice(arena, part, whole * length, size % length, stride));
    return cs_build_list(arena, &list);
}

cs_part cs_build_darray(cs_arena *arena, const int64_t *values, cs_part element, int64_t extent)
{
    int64_t dimensions = values[2];
    const int64_t *sizes = values + 3;
    const int64_t *distributions = sizes + dimensions;
    const int64_t *arguments = distributions + dimensions;
    const int64_t *grid = arguments + dimensions;
    int64_t order = grid[dimensions];
    for (int64_t d = 0; d < dimensions; d++)
        arena->failed |= grid[d] <= 0;

    for (int64_t step = 0; step < dimensions && !arena->failed; step++) {
        int64_t d = dimension_of(step, dimensions, order);
        int64_t rank = values[1];
        for (int64_t later = d + 1; later < dimensions; later++) /* the grid is row-major in either order */
            rank /= grid[later];
        int64_t length = block_length(distributions[d], arguments[d], sizes[d], grid[d]);
        element = deal(arena, element, extent, sizes[d], length, grid[d], rank % grid[d]);
        extent = cs_arena_multiply(arena, extent, sizes[d]);
    }
    return element;
}
