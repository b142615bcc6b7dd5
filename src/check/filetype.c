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

/* Counted from the part's own offset. A run of several basic elements counts as one, which can only be
 * lenient. */
static cs_profile profile_of_part(const cs_layout *layout, cs_part whole)
{
    if (!whole.node)
        return (cs_profile){.grain = whole.size};
    const cs_node *node = cs_node_at(layout, whole.node);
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
            profile.grain = common_divisor(inner.grain, profile.grain);
        }
        if (part.offset & (profile.grain - 1) || profile.grain & (profile.grain - 1))
            profile.grain = common_divisor(profile.grain, part.offset);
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
