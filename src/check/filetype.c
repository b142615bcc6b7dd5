#include "check/filetype.h"

#include <stdlib.h>

static int64_t common_divisor(int64_t a, int64_t b)
{
    for (b = llabs(b); b && a != 1;) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static void note_step(cs_profile *profile, cs_order order, int64_t before, int64_t after)
{
    if (order > profile->order) {
        profile->order = order;
        profile->before = before;
        profile->after = after;
    }
}

static inline void add_to_grain(cs_profile *profile, int64_t bytes)
{
    /* A grain is nearly always a power of two, which needs no division. */
    if (((bytes | profile->grain) & (profile->grain - 1)) || !profile->grain)
        profile->grain = common_divisor(profile->grain, bytes);
}

/* The usual long list. */
static cs_profile profile_of_runs(const cs_node *list)
{
    const int64_t *offsets = cs_node_offsets(list);
    cs_profile profile = {.last_run = offsets[list->count - 1]};
    for (int64_t index = 0, end = 0; index < list->count; index++) {
        const int64_t width = cs_node_start(list, index + 1) - cs_node_start(list, index);
        if (index > 0 && offsets[index] < end)
            note_step(&profile, offsets[index] < offsets[index - 1] ? CS_DESCENDS : CS_OVERLAPS,
                      offsets[index - 1], offsets[index]);
        add_to_grain(&profile, width);
        add_to_grain(&profile, offsets[index]);
        end = offsets[index] + width;
    }
    return profile;
}

/* Counted from the part's own offset. A run of several basic elements counts as one, which can only be
 * lenient. */
static cs_profile profile_of_part(const cs_layout *layout, cs_part whole)
{
    if (!whole.node)
        return (cs_profile){.grain = whole.size};
    const cs_node *node = cs_node_at(layout, whole.node);
    if (node->kind == CS_NODE_RUNS || (node->kind == CS_NODE_UNIFORM && !node->child))
        return profile_of_runs(node);
    /* Every step of a loop is like its first. */
    const int64_t count = node->kind == CS_NODE_LOOP && node->count > 2 ? 2 : node->count;
    cs_profile profile = {0}, inner = {0};
    cs_part previous = {0};
    for (int64_t index = 0; index < count; index++) {
        const cs_part part = cs_node_part(node, index);
        if (index > 0 && part.offset < previous.offset + cs_part_outline(layout, previous).upper)
            note_step(&profile, part.offset < profile.last_run ? CS_DESCENDS : CS_OVERLAPS, profile.last_run,
                      part.offset);
        if (index == 0 || part.node != previous.node || part.size != previous.size) {
            inner = profile_of_part(layout, part);
            note_step(&profile, inner.order, part.offset + inner.before, part.offset + inner.after);
            add_to_grain(&profile, inner.grain);
        }
        add_to_grain(&profile, part.offset);
        profile.last_run = part.offset + inner.last_run;
        previous = part;
    }
    profile.last_run = cs_node_part(node, node->count - 1).offset + inner.last_run;
    return profile;
}

cs_profile cs_profile_of(const cs_type *type)
{
    const cs_part root = type->layout->root;
    cs_profile profile = profile_of_part(type->layout, root);
    profile.before += root.offset;
    profile.after += root.offset;
    profile.last_run += root.offset;
    return profile;
}
