/* The constructors that take strides or lists of displacements. */
#include "model/constructors.h"

#include <stdlib.h>

#include "support/support.h"

typemap resize(typemap *child, MPI_Aint lower_bound, MPI_Aint extent)
{
    typemap map = {0};
    MPI_Datatype handle;
    typemap_add_copies(&map, child, 0, 1);
    MPI_Type_create_resized(child->handle, lower_bound, extent, &handle);
    typemap_adopt(&map, handle, "resized", child);
    typemap_free(child);
    return map;
}

typemap roll_contiguous(dice *source, const typemap *child, int copies)
{
    typemap map = {0};
    MPI_Datatype handle;
    bool duplicate = copies == 1 && one_in(source, 2);
    typemap_add_copies(&map, child, 0, copies);
    if (duplicate)
        MPI_Type_dup(child->handle, &handle);
    else
        MPI_Type_contiguous(copies, child->handle, &handle);
    typemap_adopt(&map, handle, duplicate ? "dup" : "contiguous", child);
    return map;
}

static typemap strided(const typemap *child, int blocks, int length, MPI_Aint stride_bytes)
{
    typemap map = {0};
    for (int block = 0; block < blocks; block++)
        typemap_add_copies(&map, child, block * stride_bytes, length);
    return map;
}

/* Open MPI 4 takes a stride of -1 byte to mean "the extent", in the type's bounds and in its layout. */
static int roll_direction(dice *source, MPI_Aint stride_bytes)
{
    return stride_bytes > 1 && one_in(source, 4) ? -1 : 1;
}

typemap roll_vector(dice *source, const typemap *child, int copies)
{
    int length = roll_divisor(source, copies), stride = length + roll(source, 0, 2);
    stride *= roll_direction(source, stride * child->extent);
    typemap map = strided(child, copies / length, length, stride * child->extent);
    MPI_Datatype handle;
    MPI_Type_vector(copies / length, length, stride, child->handle, &handle);
    typemap_adopt(&map, handle, "vector", child);
    return map;
}

typemap roll_hvector(dice *source, const typemap *child, int copies)
{
    int length = roll_divisor(source, copies);
    MPI_Aint stride = length * child->extent + roll(source, 0, 9);
    stride *= roll_direction(source, stride);
    typemap map = strided(child, copies / length, length, stride);
    MPI_Datatype handle;
    MPI_Type_create_hvector(copies / length, length, stride, child->handle, &handle);
    typemap_adopt(&map, handle, "hvector", child);
    return map;
}

/* A matrix by columns, which interleave: each has the extent of one cell. */
typemap roll_transposed(dice *source, const typemap *child, int copies)
{
    int columns = roll_divisor(source, copies), rows = copies / columns;
    typemap column = strided(child, rows, 1, columns * child->extent);
    MPI_Datatype handle;
    MPI_Type_vector(rows, 1, columns, child->handle, &handle);
    typemap_adopt(&column, handle, "column", child);
    column = resize(&column, 0, child->extent);
    typemap map = roll_contiguous(source, &column, columns);
    typemap_free(&column);
    return map;
}

typedef struct {
    int count;
    int *lengths;
    int *displacements; /* in steps */
    MPI_Aint *offsets;  /* in bytes */
} block_list;

/* Blocks in a random order, with gaps, at multiples of `step` bytes that may be negative. */
static block_list roll_blocks(dice *source, const typemap *child, int copies, bool equal, MPI_Aint step)
{
    int count = equal ? roll_divisor(source, copies) : roll(source, 1, copies < 200 ? copies + 2 : 200);
    block_list list = {count, allocate((size_t)count, sizeof(int)), allocate((size_t)count, sizeof(int)),
                       allocate((size_t)count, sizeof(MPI_Aint))};
    int *order = allocate((size_t)count, sizeof(int));
    roll_parts(source, copies, count, list.lengths);
    roll_order(source, count, order);
    bool shuffled = one_in(source, 2);
    int next = roll(source, -4, 2);
    for (int i = 0; i < count; i++) {
        int block = shuffled ? order[i] : i;
        if (equal)
            list.lengths[block] = copies / count;
        list.displacements[block] = next;
        list.offsets[block] = next * step;
        next += (int)(list.lengths[block] * child->extent / step) + roll(source, 0, 1);
    }
    free(order);
    return list;
}

/* Frees `list`. */
static typemap listed(block_list *list, MPI_Datatype handle, const char *name, const typemap *child)
{
    typemap map = {0};
    for (int block = 0; block < list->count; block++)
        typemap_add_copies(&map, child, list->offsets[block], list->lengths[block]);
    typemap_adopt(&map, handle, name, child);
    free(list->lengths);
    free(list->displacements);
    free(list->offsets);
    return map;
}

typemap roll_indexed(dice *source, const typemap *child, int copies)
{
    block_list list = roll_blocks(source, child, copies, false, child->extent);
    MPI_Datatype handle;
    MPI_Type_indexed(list.count, list.lengths, list.displacements, child->handle, &handle);
    return listed(&list, handle, "indexed", child);
}

typemap roll_hindexed(dice *source, const typemap *child, int copies)
{
    block_list list = roll_blocks(source, child, copies, false, 1);
    MPI_Datatype handle;
    MPI_Type_create_hindexed(list.count, list.lengths, list.offsets, child->handle, &handle);
    return listed(&list, handle, "hindexed", child);
}

typemap roll_indexed_block(dice *source, const typemap *child, int copies)
{
    block_list list = roll_blocks(source, child, copies, true, child->extent);
    MPI_Datatype handle;
    MPI_Type_create_indexed_block(list.count, list.lengths[0], list.displacements, child->handle, &handle);
    return listed(&list, handle, "indexed_block", child);
}

typemap roll_hindexed_block(dice *source, const typemap *child, int copies)
{
    block_list list = roll_blocks(source, child, copies, true, 1);
    MPI_Datatype handle;
    MPI_Type_create_hindexed_block(list.count, list.lengths[0], list.offsets, child->handle, &handle);
    return listed(&list, handle, "hindexed_block", child);
}
