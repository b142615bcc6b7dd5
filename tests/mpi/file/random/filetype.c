#include "file/random/filetype.h"

#include <stdlib.h>

#include "model/constructors.h"
#include "support/support.h"

typemap roll_unit(dice *source, const record *fields)
{
    const bool is_avoided = LIBRARY_MISREADS_FILETYPES && fields->count > 1;
    if (fields->predefined != MPI_DATATYPE_NULL && !one_in(source, 4) && !is_avoided)
        return record_predefined(fields);
    int ones[MAX_FIELDS], most_gap = roll(source, 0, 1) * 3;
    MPI_Aint offsets[MAX_FIELDS], next = 0;
    MPI_Datatype types[MAX_FIELDS], handle;
    typemap map = {0};
    for (int i = 0; i < fields->count; i++) {
        ones[i] = 1;
        types[i] = fields->fields[i].type;
        offsets[i] = next;
        typemap_add_piece(&map, next, fields->fields[i].size);
        next += fields->fields[i].size + roll(source, 0, most_gap);
    }
    MPI_Type_create_struct(fields->count, ones, offsets, types, &handle);
    typemap_adopt(&map, handle, "record", NULL);
    return resize(&map, 0, next);
}

typemap roll_listing(dice *source, const typemap *child, int count, const int *lengths,
                     const int *displacements)
{
    enum { INDEXED, HINDEXED, STRUCT, INDEXED_BLOCK, HINDEXED_BLOCK };
    static const char *const names[] = {"indexed", "hindexed", "struct", "indexed_block", "hindexed_block"};
    MPI_Aint *offsets = allocate((size_t)count, sizeof *offsets);
    MPI_Datatype *types = allocate((size_t)count, sizeof *types), handle;
    typemap map = {0};
    bool equal = count > 0;
    for (int i = 0; i < count; i++) {
        offsets[i] = displacements[i] * child->extent;
        types[i] = child->handle;
        equal = equal && lengths[i] == lengths[0];
        typemap_add_copies(&map, child, offsets[i], lengths[i]);
    }
    int kind = roll(source, INDEXED, equal ? HINDEXED_BLOCK : STRUCT);
    if (kind == INDEXED)
        MPI_Type_indexed(count, lengths, displacements, child->handle, &handle);
    else if (kind == HINDEXED)
        MPI_Type_create_hindexed(count, lengths, offsets, child->handle, &handle);
    else if (kind == STRUCT)
        MPI_Type_create_struct(count, lengths, offsets, types, &handle);
    else if (kind == INDEXED_BLOCK)
        MPI_Type_create_indexed_block(count, lengths[0], displacements, child->handle, &handle);
    else
        MPI_Type_create_hindexed_block(count, lengths[0], offsets, child->handle, &handle);
    typemap_adopt(&map, handle, names[kind], child);
    free(offsets);
    free(types);
    return map;
}

/* Some of the blocks are empty, unless all are equal. */
static typemap roll_ascending_blocks(dice *source, const typemap *child, int copies)
{
    bool equal = one_in(source, 3);
    int count = equal ? roll_divisor(source, copies) : roll(source, 1, copies + 2), next = 0;
    int *lengths = allocate((size_t)count, sizeof(int));
    int *displacements = allocate((size_t)count, sizeof(int));
    roll_parts(source, copies, count, lengths);
    for (int i = 0; i < count; i++) {
        lengths[i] = equal ? copies / count : lengths[i];
        displacements[i] = next + roll(source, 0, 1);
        next = displacements[i] + lengths[i];
    }
    typemap map = roll_listing(source, child, count, lengths, displacements);
    free(lengths);
    free(displacements);
    return map;
}

static typemap roll_ascending_vector(dice *source, const typemap *child, int copies)
{
    int length = roll_divisor(source, copies), stride = length + roll(source, 0, 2);
    bool in_bytes = one_in(source, 2);
    typemap map = {0};
    MPI_Datatype handle;
    for (int block = 0; block < copies / length; block++)
        typemap_add_copies(&map, child, child->extent * block * stride, length);
    if (in_bytes)
        MPI_Type_create_hvector(copies / length, length, stride * child->extent, child->handle, &handle);
    else
        MPI_Type_vector(copies / length, length, stride, child->handle, &handle);
    typemap_adopt(&map, handle, in_bytes ? "hvector" : "vector", child);
    return map;
}

static typemap roll_level(dice *source, const typemap *cell, int copies, int depth)
{
    static constructor *const constructors[] = {roll_contiguous, roll_ascending_vector, roll_ascending_blocks,
                                                roll_subarray, roll_darray};
    constructor *chosen = constructors[roll(source, 0, LENGTH(constructors) - 1)];
    if (depth <= 1)
        return chosen(source, cell, copies);
    int outer = roll_divisor(source, copies);
    typemap child = roll_ascending(source, cell, copies / outer, depth - 1);
    typemap map = chosen(source, &child, outer);
    typemap_free(&child);
    return map;
}

typemap roll_ascending(dice *source, const typemap *cell, int copies, int depth)
{
    for (;;) {
        typemap map = roll_level(source, cell, copies, depth);
        if (map.extent % cell->extent || one_in(source, 4)) {
            MPI_Aint first = one_in(source, 2) ? 0 : map.low / cell->extent;
            MPI_Aint end = (map.high + cell->extent - 1) / cell->extent + roll(source, 0, 2);
            map = resize(&map, first * cell->extent, (end - first) * cell->extent);
        }
        /* Gaps multiply from level to level, and large files make the test slow. */
        if (map.extent <= (3 * copies + 4) * cell->extent)
            return map;
        typemap_free(&map);
    }
}
