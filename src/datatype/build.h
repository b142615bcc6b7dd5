/* Builds a layout from the inside out, merging runs that touch and loops that continue each other.
 *
 * Once the arena has failed, every function here gives an empty part.
 */
#ifndef CS_DATATYPE_BUILD_H
#define CS_DATATYPE_BUILD_H

#include "datatype/arena.h"
#include "datatype/layout.h"

/* Starts as all zeros. */
typedef struct {
    cs_part *parts;
    int64_t count, capacity;
} cs_part_list;

void cs_build_start(cs_arena *arena);

cs_part cs_build_shift(cs_arena *arena, cs_part part, int64_t bytes);
cs_part cs_build_loop(cs_arena *arena, cs_part part, int64_t count, int64_t stride);

/* Collect parts in the stream's order; cs_build_list then makes one of them all, and frees the list. */
void cs_build_append(cs_arena *arena, cs_part_list *list, cs_part part);
cs_part cs_build_list(cs_arena *arena, cs_part_list *list);

/* The layout, for free(). NULL if the arena has failed. */
cs_layout *cs_build_finish(cs_arena *arena, cs_part root, int64_t extent);

#endif
