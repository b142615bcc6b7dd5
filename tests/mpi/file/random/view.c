#include "file/random/view.h"

#include <stdlib.h>

#include "file/random/filetype.h"
#include "model/constructors.h"

enum { MAX_AXES = 3 };

/* The file is cut into periods, in each of which a rank owns one block. Within its blocks a rank's filetype
 * is anything, so the ranks interleave without sharing a shape. */
static void roll_strided(dice *source, view_set *views)
{
    int widths[MAX_RANKS], starts[MAX_RANKS], order[MAX_RANKS], period = 0;
    int widest = one_in(source, 3) ? roll(source, 1, views->units) : roll(source, 1, 3);
    bool alike = one_in(source, 2), gaps = one_in(source, 2);
    roll_order(source, views->ranks, order);
    for (int i = 0; i < views->ranks; i++) {
        widths[order[i]] = alike ? widest : roll(source, 1, widest);
        starts[order[i]] = period;
        period += widths[order[i]] + (gaps ? roll(source, 0, 1) : 0);
    }
    for (int rank = 0; rank < views->ranks; rank++) {
        dice own = dice_for(*source, alike ? 0 : rank);
        int within = one_in(&own, 2) ? starts[rank] : 0;
        typemap cell = roll_listing(&own, &views->unit, 1, &widths[rank], &within);
        cell = resize(&cell, 0, period * views->unit.extent);
        views->of[rank].displacement = (starts[rank] - within) * views->unit.extent;
        if (one_in(&own, 3)) {
            views->of[rank].filetype = cell;
            continue;
        }
        int copies = roll(&own, 1, 1 + views->units / widest);
        views->of[rank].filetype = roll_ascending(&own, &cell, copies, roll(&own, 1, 3));
        typemap_free(&cell);
    }
}

/* Each rank sees a stretch of its own, and its next element lies beyond all the others' stretches. */
static void roll_stretches(dice *source, view_set *views)
{
    int order[MAX_RANKS];
    MPI_Aint next = 0, unit = views->unit.extent;
    roll_order(source, views->ranks, order);
    for (int i = 0; i < views->ranks; i++) {
        view *seen = &views->of[order[i]];
        int copies = roll(source, 1, views->units);
        seen->filetype = roll_ascending(source, &views->unit, copies, roll(source, 1, 2));
        seen->displacement = next;
        next += ((seen->filetype.high + unit - 1) / unit + roll(source, 0, 1)) * unit;
    }
    for (int rank = 0; rank < views->ranks; rank++)
        views->of[rank].filetype = resize(&views->of[rank].filetype, 0, next);
}

static void roll_overlapping(dice *source, view_set *views)
{
    views->overlapping = true;
    for (int rank = 0; rank < views->ranks; rank++) {
        int copies = roll(source, 1, views->units);
        views->of[rank].filetype = roll_ascending(source, &views->unit, copies, roll(source, 1, 3));
        views->of[rank].displacement = roll(source, 0, 40);
    }
}

/* Runs of random lengths go to random ranks, or to none. */
static void roll_scattered(dice *source, view_set *views)
{
    int longest = roll(source, 1, 6), runs = 1 + views->ranks * views->units / longest;
    int *lengths = allocate((size_t)runs, sizeof(int)), *starts = allocate((size_t)runs, sizeof(int));
    int lowest_owner = one_in(source, 2) ? -1 : 0;
    const dice dealing = dice_for(*source, -1);
    for (int rank = 0; rank < views->ranks; rank++) {
        dice again = dealing;
        int count = 0, next = 0;
        for (int run = 0; run < runs; run++) {
            starts[count] = next;
            lengths[count] = roll(&again, 1, longest);
            next += lengths[count];
            count += roll(&again, lowest_owner, views->ranks - 1) == rank;
        }
        typemap map = roll_listing(source, &views->unit, count, lengths, starts);
        views->of[rank].filetype = count ? resize(&map, 0, next * views->unit.extent) : map;
    }
    free(lengths);
    free(starts);
}

/* An array over a grid of ranks. Along each axis, runs of cells are dealt to the grid in turn. */
typedef struct {
    int axes, order, cells;
    int sizes[MAX_AXES], grid[MAX_AXES], runs[MAX_AXES], distributions[MAX_AXES];
} dealt_array;

static dealt_array roll_array(dice *source, const view_set *views, bool cyclic)
{
    dealt_array array = {.axes = roll(source, 1, MAX_AXES), .cells = 1};
    array.order = one_in(source, 2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    int ranks = views->ranks, side = 1;
    while (side * (array.axes > 1 ? side : 1) * (array.axes > 2 ? side : 1) < ranks * views->units)
        side++;
    for (int axis = 0; axis < array.axes; axis++) {
        int size = roll(source, (side + 1) / 2, side + 1);
        int grid = axis == array.axes - 1 ? ranks : roll_divisor(source, ranks);
        bool in_blocks = !cyclic || one_in(source, 2);
        array.sizes[axis] = size;
        array.grid[axis] = grid;
        array.runs[axis] = in_blocks ? (size + grid - 1) / grid : roll(source, 1, 4);
        array.distributions[axis] = in_blocks ? MPI_DISTRIBUTE_BLOCK : MPI_DISTRIBUTE_CYCLIC;
        array.cells *= size;
        ranks /= grid;
    }
    return array;
}

/* The grid is in row-major order, whatever the array's order. */
static void find_place(const dealt_array *array, int rank, int *place)
{
    for (int axis = array->axes - 1; axis >= 0; axis--) {
        EXPECT(array->grid[axis] > 0);
        place[axis] = rank % array->grid[axis];
        rank /= array->grid[axis];
    }
}

static typemap owned_cells(const dealt_array *array, const typemap *unit, const int *place)
{
    typemap map = {0};
    for (int cell = 0; cell < array->cells; cell++) {
        bool owned = true;
        for (int level = 0, rest = cell; level < array->axes; level++) {
            int axis = array->order == MPI_ORDER_FORTRAN ? level : array->axes - 1 - level;
            owned = owned && rest % array->sizes[axis] / array->runs[axis] % array->grid[axis] == place[axis];
            rest /= array->sizes[axis];
        }
        typemap_add_copies(&map, unit, cell * unit->extent, owned);
    }
    return map;
}

static MPI_Datatype subarray_at(const dealt_array *array, const int *place, MPI_Datatype unit)
{
    int starts[MAX_AXES], lengths[MAX_AXES];
    for (int axis = 0; axis < array->axes; axis++) {
        starts[axis] = place[axis] * array->runs[axis];
        int left = array->sizes[axis] - starts[axis];
        lengths[axis] = left < array->runs[axis] ? left : array->runs[axis];
    }
    MPI_Datatype handle;
    MPI_Type_create_subarray(array->axes, array->sizes, lengths, starts, array->order, unit, &handle);
    return handle;
}

static void roll_dealt(dice *source, view_set *views, bool darray)
{
    const dealt_array array = roll_array(source, views, darray);
    for (int rank = 0; rank < views->ranks; rank++) {
        int place[MAX_AXES];
        find_place(&array, rank, place);
        typemap map = owned_cells(&array, &views->unit, place);
        MPI_Datatype handle;
        if (map.size == 0)
            MPI_Type_contiguous(0, views->unit.handle, &handle);
        else if (darray)
            MPI_Type_create_darray(views->ranks, rank, array.axes, array.sizes, array.distributions,
                                   array.runs, array.grid, array.order, views->unit.handle, &handle);
        else
            handle = subarray_at(&array, place, views->unit.handle);
        typemap_adopt(&map, handle, map.size == 0 ? "none" : darray ? "darray" : "subarray", &views->unit);
        views->of[rank].filetype = map;
    }
}

static void roll_subarrays(dice *source, view_set *views)
{
    roll_dealt(source, views, false);
}

static void roll_darrays(dice *source, view_set *views)
{
    roll_dealt(source, views, true);
}

void roll_views(dice *source, int ranks, view_set *views)
{
    static const struct {
        const char *name;
        void (*roll)(dice *source, view_set *views);
    } kinds[] = {{"strided", roll_strided},     {"strided", roll_strided},
                 {"stretches", roll_stretches}, {"overlapping", roll_overlapping},
                 {"scattered", roll_scattered}, {"subarrays", roll_subarrays},
                 {"darrays", roll_darrays}};
    int kind = roll(source, 0, LENGTH(kinds) - 1);
    *views = (view_set){.kind = kinds[kind].name, .ranks = ranks, .fields = roll_record(source)};
    views->unit = roll_unit(source, &views->fields);
    views->byte_etype = one_in(source, 3);
    views->units = one_in(source, 8) ? 1 + 40000 / (int)views->unit.extent : roll(source, 1, 120);
    int header = one_in(source, 2) ? 0 : roll(source, 1, 5000);
    kinds[kind].roll(source, views);
    for (int rank = 0; rank < ranks; rank++)
        views->of[rank].displacement += header;
}

void free_views(view_set *views)
{
    for (int rank = 0; rank < views->ranks; rank++)
        typemap_free(&views->of[rank].filetype);
    typemap_free(&views->unit);
}

MPI_Offset *view_offsets(const view *seen, MPI_Offset start, size_t length)
{
    const typemap *type = &seen->filetype;
    MPI_Offset *offsets = allocate(length, sizeof *offsets), end = start + (MPI_Offset)length;
    if (length == 0)
        return offsets;
    for (MPI_Offset element = start / type->size, byte = element * type->size; byte < end; element++) {
        MPI_Offset origin = seen->displacement + element * type->extent;
        for (size_t i = 0; i < type->count; i++)
            for (MPI_Aint within = 0; within < type->pieces[i].length; within++, byte++)
                if (start <= byte && byte < end)
                    offsets[byte - start] = origin + type->pieces[i].offset + within;
    }
    return offsets;
}
