#include "datatype/build.h"

#include <stdlib.h>

#include "base/number.h"

static const cs_part NOTHING = {0, 0, 0};

static const cs_layout *so_far(const cs_arena *arena)
{
    return (const cs_layout *)arena->words;
}

void cs_build_start(cs_arena *arena)
{
    cs_arena_append(arena, sizeof(cs_layout));
}

cs_part cs_build_shift(cs_arena *arena, cs_part part, int64_t bytes)
{
    part.offset = cs_arena_add(arena, part.offset, bytes);
    return part.size && !arena->failed ? part : NOTHING;
}

cs_part cs_build_loop(cs_arena *arena, cs_part part, int64_t count, int64_t stride)
{
    if (arena->failed || count <= 0 || part.size == 0)
        return NOTHING;
    if (count == 1)
        return part;

    cs_node loop;
    if (!cs_node_loop(so_far(arena), part, count, stride, &loop)) {
        arena->failed = true;
        return NOTHING;
    }
    if (!part.node && stride == part.size)
        return (cs_part){part.offset, loop.size, 0};

    const cs_node *inner = part.node ? cs_node_at(so_far(arena), part.node) : NULL;
    int64_t period = 0;
    if (inner && inner->kind == CS_NODE_LOOP &&
        !__builtin_mul_overflow(inner->count, inner->stride, &period) && period == stride)
        return cs_build_loop(arena, (cs_part){part.offset, inner->child_size, inner->child},
                             count * inner->count, inner->stride);

    cs_node *node = cs_arena_append(arena, sizeof loop);
    if (!node)
        return NOTHING;
    *node = loop;
    return (cs_part){part.offset, loop.size, cs_arena_share(arena, node)};
}

void cs_build_append(cs_arena *arena, cs_part_list *list, cs_part part)
{
    if (arena->failed || part.size == 0)
        return;
    cs_part *last = list->count ? &list->parts[list->count - 1] : NULL;
    if (last && !last->node && !part.node && cs_arena_add(arena, last->offset, last->size) == part.offset) {
        last->size = cs_arena_add(arena, last->size, part.size);
        return;
    }
    cs_part *parts = cs_grow(list->parts, &list->capacity, list->count, sizeof part);
    if (!parts) {
        arena->failed = true;
        return;
    }
    list->parts = parts;
    parts[list->count++] = part;
}

static bool alike(cs_part a, cs_part b)
{
    return a.size == b.size && a.node == b.node;
}

/* Whether parts[index] continues a loop that the part before it is in. */
static bool follows(cs_arena *arena, const cs_part *parts, int64_t index, int64_t stride)
{
    return alike(parts[index], parts[0]) &&
           cs_arena_subtract(arena, parts[index].offset, parts[index - 1].offset) == stride;
}

/* Where a list of two or more parts is a row of equal loops, as programs often write a regular array,
 * replaces it by those loops. */
static bool merge_into_loops(cs_arena *arena, cs_part_list *list)
{
    cs_part *parts = list->parts;
    int64_t stride = cs_arena_subtract(arena, parts[1].offset, parts[0].offset);
    int64_t length = 1;
    while (length < list->count && follows(arena, parts, length, stride))
        length++;
    if (length == 1 || list->count % length)
        return false;
    for (int64_t i = length; i < list->count; i++)
        if (i % length ? !follows(arena, parts, i, stride) : !alike(parts[i], parts[0]))
            return false;

    cs_part loop = cs_build_loop(arena, parts[0], length, stride);
    list->count /= length;
    for (int64_t i = 0; i < list->count; i++)
        parts[i] = (cs_part){parts[i * length].offset, loop.size, loop.node};
    return true;
}

static cs_node describe(cs_arena *arena, const cs_part *parts, int64_t count)
{
    cs_node node = {.count = count, .outline.disjoint = 1};
    cs_outline *all = &node.outline;
    bool uniform = true;
    bool of_runs = true;
    for (int64_t i = 0; i < count && !arena->failed; i++) {
        cs_outline one = cs_part_outline(so_far(arena), parts[i]);
        int64_t offset = cs_arena_subtract(arena, parts[i].offset, parts[0].offset);
        int64_t lower = cs_arena_add(arena, offset, one.lower);
        int64_t upper = cs_arena_add(arena, offset, one.upper);
        all->disjoint &= one.disjoint && (i == 0 || lower >= all->upper || upper <= all->lower);
        all->lower = cs_min(all->lower, lower);
        all->upper = cs_max(all->upper, upper);
        all->runs = cs_arena_add(arena, all->runs, one.runs);
        node.size = cs_arena_add(arena, node.size, parts[i].size);
        uniform &= alike(parts[i], parts[0]);
        of_runs &= !parts[i].node;
    }
    cs_arena_subtract(arena, all->upper, all->lower); /* users of a node count on its span to fit */
    node.kind = of_runs ? CS_NODE_RUNS : CS_NODE_MIXED;
    if (uniform) {
        node.kind = CS_NODE_UNIFORM;
        node.child = parts[0].node;
        node.child_size = parts[0].size;
    }
    return node;
}

static cs_part store(cs_arena *arena, const cs_part *parts, int64_t count)
{
    cs_node list = describe(arena, parts, count);
    bool has_starts = list.kind != CS_NODE_UNIFORM;
    bool has_nodes = list.kind == CS_NODE_MIXED;
    int64_t words = count + (has_starts ? count + 1 : 0) + (has_nodes ? count : 0);
    cs_node *node = cs_arena_append(arena, sizeof list + (size_t)words * sizeof(int64_t));
    if (!node)
        return NOTHING;
    *node = list;
    int64_t *offsets = (int64_t *)(node + 1);
    int64_t *starts = offsets + count;
    for (int64_t i = 0; i < count; i++) {
        offsets[i] = parts[i].offset - parts[0].offset;
        if (has_starts)
            starts[i + 1] = starts[i] + parts[i].size;
        if (has_nodes)
            starts[count + 1 + i] = parts[i].node;
    }
    return (cs_part){parts[0].offset, list.size, cs_arena_share(arena, node)};
}

cs_part cs_build_list(cs_arena *arena, cs_part_list *list)
{
    while (list->count > 1 && merge_into_loops(arena, list))
        continue;
    cs_part whole = NOTHING;
    if (list->count > 0 && !arena->failed)
        whole = list->count == 1 ? list->parts[0] : store(arena, list->parts, list->count);
    free(list->parts);
    *list = (cs_part_list){0};
    return whole;
}

cs_layout *cs_build_finish(cs_arena *arena, cs_part root, int64_t extent)
{
    if (!arena->failed) {
        cs_outline outline = cs_part_outline(so_far(arena), root);
        cs_arena_add(arena, root.offset, outline.lower);
        cs_arena_add(arena, root.offset, outline.upper);
    }
    cs_layout *layout = cs_arena_finish(arena);
    if (layout)
        *layout = (cs_layout){arena->length * (int64_t)sizeof(int64_t), extent, root};
    return layout;
}
