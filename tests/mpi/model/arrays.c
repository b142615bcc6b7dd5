/* The constructors that select part of an array: subarray and darray. */
#include "model/constructors.h"

enum { MAX_AXES = 3 };

/* Along an axis the selection is runs of `run` cells, `period` apart, from `first` on. */
typedef struct {
    int axes, order;
    int sizes[MAX_AXES], selected[MAX_AXES];
    int first[MAX_AXES], run[MAX_AXES], period[MAX_AXES];
} selection;

static selection roll_shape(dice *source, int copies)
{
    selection array = {.axes = roll(source, 1, MAX_AXES)};
    array.order = one_in(source, 2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    for (int axis = 0; axis < array.axes; axis++) {
        int selected = axis == array.axes - 1 ? copies : roll_divisor(source, copies);
        array.sizes[axis] = array.selected[axis] = array.run[axis] = array.period[axis] = selected;
        copies /= selected;
    }
    return array;
}

static int index_of(const selection *array, int axis, int nth)
{
    return array->first[axis] + nth / array->run[axis] * array->period[axis] + nth % array->run[axis];
}

/* `level` counts the axes from the slowest; `cell` is the position among those before it. */
static void add_cells(typemap *map, const typemap *child, const selection *array, int level, MPI_Aint cell)
{
    if (level == array->axes) {
        typemap_add_copies(map, child, cell * child->extent, 1);
        return;
    }
    int axis = array->order == MPI_ORDER_C ? level : array->axes - 1 - level;
    for (int nth = 0; nth < array->selected[axis]; nth++)
        add_cells(map, child, array, level + 1, cell * array->sizes[axis] + index_of(array, axis, nth));
}

static typemap selected_cells(const selection *array, MPI_Datatype handle, const char *name,
                              const typemap *child)
{
    typemap map = {0};
    add_cells(&map, child, array, 0, 0);
    typemap_adopt(&map, handle, name, child);
    return map;
}

typemap roll_subarray(dice *source, const typemap *child, int copies)
{
    selection array = roll_shape(source, copies);
    for (int axis = 0; axis < array.axes; axis++) {
        int margin = roll(source, 0, array.selected[axis] > 2 ? 3 : 1);
        array.first[axis] = roll(source, 0, margin);
        array.sizes[axis] += margin;
    }
    MPI_Datatype handle;
    MPI_Type_create_subarray(array.axes, array.sizes, array.selected, array.first, array.order, child->handle,
                             &handle);
    return selected_cells(&array, handle, "subarray", child);
}

/* Sizes the axis so that process `place` of `processes` owns the selected number of cells. Returns the
 * distribution's argument. */
static int deal_axis(dice *source, selection *array, int axis, int distribution, int place, int processes)
{
    int selected = array->selected[axis];
    bool cyclic = distribution == MPI_DISTRIBUTE_CYCLIC, by_default = one_in(source, 2);
    if (cyclic)
        array->run[axis] = by_default ? 1 : roll(source, 1, 4);
    else if (!by_default)
        array->run[axis] += roll(source, 0, 2);
    int run = array->run[axis];
    array->first[axis] = place * run;
    array->period[axis] = processes * run;

    /* The array ends within this process's last run, or after the other processes' runs. */
    if (selected % run)
        array->sizes[axis] = index_of(array, axis, selected - 1) + 1;
    else
        array->sizes[axis] = selected * processes;
    return by_default ? MPI_DISTRIBUTE_DFLT_DARG : run;
}

typemap roll_darray(dice *source, const typemap *child, int copies)
{
    const int kinds[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    selection array = roll_shape(source, copies);
    int distributions[MAX_AXES], arguments[MAX_AXES], grid[MAX_AXES], processes = 1, process = 0;
    for (int axis = 0; axis < array.axes; axis++) {
        distributions[axis] = kinds[roll(source, 0, 2)];
        bool dealt = distributions[axis] != MPI_DISTRIBUTE_NONE;
        grid[axis] = dealt ? roll(source, 1, processes > 1 ? 2 : 3) : 1;
        int place = roll(source, 0, grid[axis] - 1);
        arguments[axis] = dealt ? deal_axis(source, &array, axis, distributions[axis], place, grid[axis])
                                : MPI_DISTRIBUTE_DFLT_DARG;
        /* The process grid is in row-major order, whatever the array's order. */
        process = process * grid[axis] + place;
        processes *= grid[axis];
    }
    MPI_Datatype handle;
    MPI_Type_create_darray(processes, process, array.axes, array.sizes, distributions, arguments, grid,
                           array.order, child->handle, &handle);
    return selected_cells(&array, handle, "darray", child);
}
