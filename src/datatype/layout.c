#include "datatype/layout.h"

#include "base/number.h"

int64_t cs_node_seek(const cs_node *node, int64_t offset)
{
    if (offset == 0)
        return 0;
    if (offset == node->size)
        return node->count;
    if (node->kind <= CS_NODE_UNIFORM)
        return offset / node->child_size;
    const int64_t *starts = cs_node_starts(node);
    int64_t low = 0;
    for (int64_t left = node->count; left > 1; left -= left / 2)
        low += starts[low + left / 2] <= offset ? left / 2 : 0;
    return low;
}

bool cs_node_loop(const cs_layout *layout, cs_part part, int64_t count, int64_t stride, cs_node *loop)
{
    cs_outline inner = cs_part_outline(layout, part);
    *loop = (cs_node){
        .kind = CS_NODE_LOOP, .count = count, .stride = stride, .child = part.node, .child_size = part.size};
    cs_outline *outer = &loop->outline;
    int64_t last = 0;
    int64_t span = 0;
    if (__builtin_mul_overflow(count, part.size, &loop->size) ||
        __builtin_mul_overflow(count - 1, stride, &last) ||
        __builtin_add_overflow(inner.lower, cs_min(last, 0), &outer->lower) ||
        __builtin_add_overflow(inner.upper, cs_max(last, 0), &outer->upper) ||
        __builtin_sub_overflow(outer->upper, outer->lower, &span))
        return false;
    span = inner.upper - inner.lower;
    outer->runs = !part.node && stride == part.size ? 1 : count * inner.runs;
    outer->disjoint = inner.disjoint && (count == 1 || stride >= span || stride <= -span);
    return true;
}

typedef struct {
    const cs_layout *layout;
    cs_strip_visitor *visit;
    void *context;
} walker;

/* The usual long list. */
static bool walk_listed_runs(const walker *walk, const cs_node *list, int64_t origin, int64_t offset,
                             int64_t bytes)
{
    const int64_t *offsets = cs_node_offsets(list), end = offset + bytes;
    for (int64_t index = cs_node_seek(list, offset), skipped = offset - cs_node_start(list, index);
         offset < end; index++, skipped = 0) {
        const int64_t next = cs_min(cs_node_start(list, index + 1), end);
        if (!walk->visit(walk->context, &(cs_strip){origin + offsets[index] + skipped, next - offset, 1, 0}))
            return false;
        offset = next;
    }
    return true;
}

static bool walk_node(const walker *walk, const cs_node *node, int64_t origin, int64_t offset, int64_t bytes)
{
    if (node->kind == CS_NODE_RUNS || (node->kind == CS_NODE_UNIFORM && !node->child))
        return walk_listed_runs(walk, node, origin, offset, bytes);
    bool of_runs = node->kind == CS_NODE_LOOP && !node->child;
    if (of_runs && node->stride == node->child_size)
        return walk->visit(walk->context, &(cs_strip){origin + offset, bytes, 1, 0});

    int64_t index = cs_node_seek(node, offset);
    for (offset -= cs_node_start(node, index); bytes > 0; offset = 0) {
        cs_part part = cs_node_part(node, index);
        int64_t at = origin + part.offset;
        int64_t width = cs_min(part.size - offset, bytes);
        int64_t count = of_runs && width == part.size ? bytes / width : 1;
        if (part.node ? !walk_node(walk, cs_node_at(walk->layout, part.node), at, offset, width)
                      : !walk->visit(walk->context, &(cs_strip){at + offset, width, count, node->stride}))
            return false;
        index += count;
        bytes -= count * width;
    }
    return true;
}

bool cs_layout_walk(const cs_layout *layout, int64_t offset, int64_t bytes, cs_strip_visitor *visit,
                    void *context)
{
    cs_node elements = cs_layout_elements(layout, (offset + bytes - 1) / layout->root.size + 1);
    return walk_node(&(walker){layout, visit, context}, &elements, layout->root.offset, offset, bytes);
}
