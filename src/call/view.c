#include "call/view.h"

#include "base/number.h"
#include "datatype/type.h"

void cs_view_retain(const cs_view *view)
{
    if (view->etype) {
        cs_type_retain(view->etype);
        cs_type_retain(view->filetype);
    }
}

void cs_view_release(const cs_view *view)
{
    if (view->etype) {
        cs_type_release(view->etype);
        cs_type_release(view->filetype);
    }
}

int64_t cs_view_locate(const cs_view *view, int64_t byte)
{
    const cs_layout *layout = view->filetype->layout;
    cs_part part = layout->root;
    if (!part.node && (byte < part.size || layout->extent == part.size)) /* needs no division */
        return view->displacement + part.offset + byte;
    int64_t offset = view->displacement + byte / part.size * layout->extent + part.offset;
    for (byte %= part.size; part.node; offset += part.offset) {
        const cs_node *node = cs_node_at(layout, part.node);
        const int64_t index = cs_node_seek(node, byte);
        byte -= cs_node_start(node, index);
        part = cs_node_part(node, index);
    }
    return offset + byte;
}

/* The last part that starts at or before `offset`, which is not negative. */
static int64_t part_reaching(const cs_node *node, int64_t offset)
{
    if (node->kind == CS_NODE_LOOP)
        return node->count == 1 ? 0 : cs_min(offset / node->stride, node->count - 1);
    const int64_t *offsets = cs_node_offsets(node);
    int64_t low = 0;
    for (int64_t left = node->count; left > 1; left -= left / 2)
        low += offsets[low + left / 2] <= offset ? left / 2 : 0;
    return low;
}

int64_t cs_view_bytes_before(const cs_view *view, int64_t start, int64_t end, int64_t offset)
{
    const cs_layout *layout = view->filetype->layout;
    cs_part part = layout->root;
    int64_t tile = start / part.size;
    offset -= view->displacement + tile * layout->extent + part.offset;
    if (offset <= 0)
        return 0;
    if (view->tiles_ascend) {
        tile += offset / layout->extent;
        offset %= layout->extent;
    }
    int64_t before = tile * part.size;
    for (; part.node; offset -= part.offset) {
        const cs_node *node = cs_node_at(layout, part.node);
        const int64_t index = part_reaching(node, offset);
        before += cs_node_start(node, index);
        part = cs_node_part(node, index);
    }
    return cs_max(0, cs_min(before + cs_min(offset, part.size), end) - start);
}

/* The runs that hold bytes [start, end) of the part's stream. It looks only at the parts that hold some. */
static int64_t runs_within(const cs_layout *layout, cs_part part, int64_t start, int64_t end)
{
    const int64_t all = cs_part_outline(layout, part).runs;
    if (all == 1 || end - start == part.size)
        return all;
    const cs_node *node = cs_node_at(layout, part.node);
    const int64_t first = cs_node_seek(node, start), last = cs_node_seek(node, end - 1);
    const cs_part head = cs_node_part(node, first);
    start -= cs_node_start(node, first);
    end -= cs_node_start(node, last);
    if (first == last)
        return runs_within(layout, head, start, end);
    int64_t runs =
        runs_within(layout, head, start, head.size) + runs_within(layout, cs_node_part(node, last), 0, end);
    if (node->kind != CS_NODE_MIXED)
        return runs + (last - first - 1) * cs_part_outline(layout, head).runs;
    for (int64_t index = first + 1; index < last; index++)
        runs += cs_part_outline(layout, cs_node_part(node, index)).runs;
    return runs;
}

int64_t cs_view_pieces(const cs_view *view, int64_t start, int64_t end)
{
    if (view->filetype->flags & CS_TYPE_DENSE)
        return 1;
    const cs_layout *layout = view->filetype->layout;
    const cs_part tile = layout->root;
    const int64_t first = start / tile.size, last = (end - 1) / tile.size;
    start -= first * tile.size;
    end -= last * tile.size;
    if (first == last)
        return runs_within(layout, tile, start, end);
    return runs_within(layout, tile, start, tile.size) + runs_within(layout, tile, 0, end) +
           (last - first - 1) * cs_part_outline(layout, tile).runs;
}
