#include "model/typemap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

void typemap_add_piece(typemap *map, MPI_Aint offset, MPI_Aint length)
{
    if (map->count == 0 || offset < map->low)
        map->low = offset;
    if (map->count == 0 || offset + length > map->high)
        map->high = offset + length;
    map->size += length;

    piece *last = map->count ? &map->pieces[map->count - 1] : NULL;
    if (last && last->offset + last->length == offset) {
        last->length += length;
        return;
    }
    if (!map->pieces || map->count == map->capacity) {
        map->capacity = 2 * map->capacity + 4;
        piece *grown = realloc(map->pieces, map->capacity * sizeof(piece));
        EXPECT(grown);
        map->pieces = grown;
    }
    map->pieces[map->count++] = (piece){offset, length};
}

void typemap_add_copies(typemap *map, const typemap *child, MPI_Aint offset, int copies)
{
    for (int copy = 0; copy < copies; copy++, offset += child->extent)
        for (size_t i = 0; i < child->count; i++)
            typemap_add_piece(map, offset + child->pieces[i].offset, child->pieces[i].length);
}

void typemap_adopt(typemap *map, MPI_Datatype handle, const char *constructor, const typemap *child)
{
    int unused, combiner, size;
    MPI_Aint lower_bound;
    MPI_Type_get_envelope(handle, &unused, &unused, &unused, &combiner);
    map->predefined = combiner == MPI_COMBINER_NAMED;
    if (!map->predefined)
        MPI_Type_commit(&handle);
    map->handle = handle;
    MPI_Type_get_extent(handle, &lower_bound, &map->extent);
    if (child)
        snprintf(map->spelling, sizeof map->spelling, "%.24s(%.130s)", constructor, child->spelling);
    else
        snprintf(map->spelling, sizeof map->spelling, "%s", constructor);

    MPI_Type_size(handle, &size);
    if (size != map->size)
        fail("%s has %d bytes, but its model %ld", map->spelling, size, (long)map->size);
}

void typemap_free(typemap *map)
{
    if (!map->predefined)
        MPI_Type_free(&map->handle);
    free(map->pieces);
}

void typemap_unpack(const typemap *map, int count, const unsigned char *stream, unsigned char *buffer)
{
    for (int element = 0; element < count; element++)
        for (size_t i = 0; i < map->count; i++) {
            size_t length = (size_t)map->pieces[i].length;
            memcpy(buffer + element * map->extent + map->pieces[i].offset, stream, length);
            stream += length;
        }
}
