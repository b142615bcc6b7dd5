#include "datatype/plan.h"

#include "base/number.h"

void cs_pattern_of_run(int64_t size, cs_pattern *pattern)
{
    pattern->loop_count = 0;
    pattern->field_count = 1;
    pattern->record_size = size;
    pattern->fields[0] = (struct cs_pattern_field){0, size};
}

static void add_fields(const cs_layout *layout, const cs_node *node, int64_t origin, cs_pattern *pattern)
{
    for (int64_t i = 0; i < node->count; i++) {
        cs_part part = cs_node_part(node, i);
        if (part.node)
            add_fields(layout, cs_node_at(layout, part.node), origin + part.offset, pattern);
        else
            pattern->fields[pattern->field_count++] =
                (struct cs_pattern_field){origin + part.offset, part.size};
    }
}

bool cs_pattern_of_record(const cs_layout *layout, const cs_node *node, cs_pattern *pattern)
{
    if (node->outline.runs > CS_PATTERN_FIELDS)
        return false;
    pattern->loop_count = 0;
    pattern->field_count = 0;
    pattern->record_size = node->size;
    add_fields(layout, node, 0, pattern);
    return true;
}

/* Adds an innermost loop, as part of the one around it where that continues it. */
static void add_loop(cs_pattern *pattern, int64_t count, int64_t stride)
{
    struct cs_pattern_loop *outer = pattern->loop_count ? &pattern->loops[pattern->loop_count - 1] : NULL;
    if (outer && outer->stride == count * stride)
        *outer = (struct cs_pattern_loop){outer->count * count, stride};
    else if (count > 1)
        pattern->loops[pattern->loop_count++] = (struct cs_pattern_loop){count, stride};
}

bool cs_pattern_of_node(const cs_layout *layout, const cs_node *node, cs_pattern *pattern)
{
    const cs_node *inner = node;
    int depth = 0;
    for (; inner->kind == CS_NODE_LOOP && inner->child; depth++)
        inner = cs_node_at(layout, inner->child);
    if (depth >= CS_PATTERN_LOOPS)
        return false;
    if (inner->kind == CS_NODE_LOOP)
        cs_pattern_of_run(inner->child_size, pattern);
    else if (!cs_pattern_of_record(layout, inner, pattern))
        return false;

    for (; node != inner; node = cs_node_at(layout, node->child))
        add_loop(pattern, node->count, node->stride);
    if (inner->kind == CS_NODE_LOOP)
        add_loop(pattern, inner->count, inner->stride);
    return true;
}

/* Makes a record that is one run into a loop over records of `size`. */
static bool cut_record(cs_pattern *pattern, int64_t size)
{
    if (pattern->record_size == size)
        return true;
    if (pattern->field_count > 1 || pattern->record_size % size)
        return false;
    add_loop(pattern, pattern->record_size / size, size);
    pattern->record_size = pattern->fields[0].width = size;
    return true;
}

static void join_fields(cs_pattern *to, cs_pattern *from, cs_plan *plan)
{
    struct cs_pattern_field *a = to->fields;
    struct cs_pattern_field *b = from->fields;
    plan->field_count = 0;
    for (int64_t left = to->record_size; left > 0;) {
        int64_t width = cs_min(a->width, b->width);
        plan->fields[plan->field_count++] = (cs_field){a->offset, b->offset, width};
        *a = (struct cs_pattern_field){a->offset + width, a->width - width};
        *b = (struct cs_pattern_field){b->offset + width, b->width - width};
        a += a->width == 0;
        b += b->width == 0;
        left -= width;
    }
}

/* Takes `count` steps off the innermost loop. The outermost need not come out even, since no copy goes past
 * its end. */
static bool take_steps(cs_pattern *pattern, int64_t count)
{
    struct cs_pattern_loop *loop = &pattern->loops[pattern->loop_count - 1];
    if (loop->count == count) {
        pattern->loop_count--;
        return true;
    }
    if (pattern->loop_count > 1 && loop->count % count)
        return false;
    *loop = (struct cs_pattern_loop){cs_divide_up(loop->count, count), loop->stride * count};
    return true;
}

bool cs_plan_join(cs_pattern *to, cs_pattern *from, cs_plan *plan)
{
    int64_t size = cs_min(to->record_size, from->record_size);
    if (!cut_record(to, size) || !cut_record(from, size))
        return false;
    join_fields(to, from, plan);
    plan->units[0] = size;
    int level = 0;
    for (; to->loop_count && from->loop_count; level++) {
        struct cs_pattern_loop a = to->loops[to->loop_count - 1];
        struct cs_pattern_loop b = from->loops[from->loop_count - 1];
        int64_t count = cs_min(a.count, b.count);
        if (!take_steps(to, count) || !take_steps(from, count))
            return false;
        plan->axes[level] = (cs_axis){count, a.stride, b.stride};
        plan->units[level + 1] = plan->units[level] * count;
    }
    plan->axis_count = level;
    return true;
}
