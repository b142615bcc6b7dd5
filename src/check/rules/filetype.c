#include "check/rules/filetype.h"

#include <stdlib.h>

#include "base/number.h"

static void note_step(cs_contour *contour, cs_order order, int64_t before, int64_t after)
{
    if (order > contour->order) {
        contour->order = order;
        contour->before = before;
        contour->after = after;
    }
}

static inline void add_to_grain(cs_contour *contour, int64_t bytes)
{
    /* A grain is nearly always a power of two, which needs no division. */
    if (((bytes | contour->grain) & (contour->grain - 1)) || !contour->grain)
        contour->grain = cs_common_divisor(contour->grain, llabs(bytes));
}

/* The usual long list. */
static cs_contour contour_of_runs(const cs_node *list)
{
    const int64_t *offsets = cs_node_offsets(list);
    cs_contour contour = {.last_run = offsets[list->count - 1]};
    for (int64_t index = 0, end = 0; index < list->count; index++) {
        const int64_t width = cs_node_start(list, index + 1) - cs_node_start(list, index);
        if (index > 0 && offsets[index] < end)
            note_step(&contour, offsets[index] < offsets[index - 1] ? CS_DESCENDS : CS_OVERLAPS,
                      offsets[index - 1], offsets[index]);
        add_to_grain(&contour, width);
        add_to_grain(&contour, offsets[index]);
        end = offsets[index] + width;
    }
    return contour;
}

/* Counted from the part's own offset. A run of several basic elements counts as one, which can only be
 * lenient. */
static cs_contour contour_of_part(const cs_layout *layout, cs_part whole)
{
    if (!whole.node)
        return (cs_contour){.grain = whole.size};
    const cs_node *node = cs_node_at(layout, whole.node);
    if (node->kind == CS_NODE_RUNS || (node->kind == CS_NODE_UNIFORM && !node->child))
        return contour_of_runs(node);
    /* Every step of a loop is like its first. */
    const int64_t count = node->kind == CS_NODE_LOOP && node->count > 2 ? 2 : node->count;
    cs_contour contour = {0}, inner = {0};
    cs_part previous = {0};
    for (int64_t index = 0; index < count; index++) {
        const cs_part part = cs_node_part(node, index);
        if (index > 0 && part.offset < previous.offset + cs_part_outline(layout, previous).upper)
            note_step(&contour, part.offset < contour.last_run ? CS_DESCENDS : CS_OVERLAPS, contour.last_run,
                      part.offset);
        if (index == 0 || part.node != previous.node || part.size != previous.size) {
            inner = contour_of_part(layout, part);
            note_step(&contour, inner.order, part.offset + inner.before, part.offset + inner.after);
            add_to_grain(&contour, inner.grain);
        }
        add_to_grain(&contour, part.offset);
        contour.last_run = part.offset + inner.last_run;
        previous = part;
    }
    contour.last_run = cs_node_part(node, node->count - 1).offset + inner.last_run;
    return contour;
}

cs_contour cs_contour_of(const cs_type *type)
{
    const cs_part root = type->layout->root;
    cs_contour contour = contour_of_part(type->layout, root);
    contour.before += root.offset;
    contour.after += root.offset;
    contour.last_run += root.offset;
    return contour;
}
