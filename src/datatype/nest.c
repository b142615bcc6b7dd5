/* Runs a plan. A range of the stream falls into a few boxes, within each of which any order will do. */
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "datatype/plan.h"
#include "datatype/transpose.h"

enum {
    BATCH = 64,     /* records that are copied field by field, while they stay in the first-level cache */
    SHORT_LOOP = 8, /* a loop below this is not worth a kernel's start */
};

typedef struct {
    const cs_plan *plan;
    cs_axis axes[CS_LENGTH(((cs_plan *)0)->axes)]; /* the innermost first */
    bool transposing; /* axes 0 and 1 are the `write` and `read` of a transpose */
} box;

static void copy_fields(const cs_plan *plan, char *to, const char *from, const cs_axis *axis)
{
    for (const cs_field *field = plan->fields, *end = field + plan->field_count; field < end; field++) {
        if (field + 1 < end && cs_fields_go_together(field))
            cs_copy_two_fields(to, from, field++, axis);
        else
            cs_copy_strided(to + field->to, from + field->from, field->width, axis);
    }
}

/* Copies records along `across`, and at each of those `along` a short loop. */
static void copy_records(const cs_plan *plan, char *to, const char *from, cs_axis across, cs_axis along)
{
    const bool is_one_pass =
        plan->field_count == 1 || (plan->field_count == 2 && cs_fields_go_together(plan->fields));
    int64_t batch = is_one_pass ? across.count : BATCH;
    for (int64_t done = 0; done < across.count; done += batch) {
        cs_axis some = {cs_min(batch, across.count - done), across.to, across.from};
        for (int64_t i = 0; i < along.count; i++)
            copy_fields(plan, to + (done * across.to + i * along.to),
                        from + (done * across.from + i * along.from), &some);
    }
}

static void copy_axes(const box *shape, int level, char *to, const char *from)
{
    const cs_axis *axes = shape->axes;
    if (level == 0)
        copy_records(shape->plan, to, from, axes[0], (cs_axis){1, 0, 0});
    else if (level == 1 && shape->transposing)
        cs_copy_transposed(to, from, shape->plan->fields[0].width, axes[0], axes[1]);
    else if (level == 1 && shape->plan->field_count == 1 && shape->plan->units[0] <= CS_CACHE_LINE)
        cs_copy_grid(to, from, shape->plan->units[0], &axes[0], &axes[1]);
    else if (level == 1 && axes[0].count < SHORT_LOOP && shape->plan->units[0] < CS_CACHE_LINE)
        copy_records(shape->plan, to, from, axes[1], axes[0]);
    else
        for (int64_t i = 0; i < axes[level].count; i++)
            copy_axes(shape, level - 1, to + i * axes[level].to, from + i * axes[level].from);
}

static void move_inwards(cs_axis *axes, int index, int place)
{
    cs_axis moved = axes[index];
    for (; index > place; index--)
        axes[index] = axes[index - 1];
    axes[place] = moved;
}

/* Puts innermost the axes along which the two sides are most compact. */
static void order_axes(box *shape, int count)
{
    int write = 0;
    int read = 0;
    for (int i = 1; i < count; i++) {
        write = llabs(shape->axes[i].to) < llabs(shape->axes[write].to) ? i : write;
        read = llabs(shape->axes[i].from) < llabs(shape->axes[read].from) ? i : read;
    }
    move_inwards(shape->axes, write, 0);
    if (read != write) {
        move_inwards(shape->axes, read < write ? read + 1 : read, 1);
        shape->transposing = true;
    }
}

/* Copies `count` whole steps of the axis at `level`. */
static void copy_box(const cs_plan *plan, int level, int64_t count, char *to, const char *from)
{
    box shape;
    shape.plan = plan;
    shape.transposing = false;
    memcpy(shape.axes, plan->axes, (size_t)(level + 1) * sizeof(cs_axis));
    shape.axes[level].count = count;
    if (count == 1 && level > 0)
        level--;
    if (plan->field_count == 1 && plan->fields[0].width <= CS_CACHE_LINE)
        order_axes(&shape, level + 1);
    copy_axes(&shape, level, to, from);
}

static void copy_within_record(const cs_plan *plan, char *to, const char *from, int64_t offset, int64_t bytes)
{
    for (const cs_field *field = plan->fields; bytes > 0; field++) {
        int64_t width = cs_min(field->width - offset, bytes);
        if (width > 0) {
            memcpy(cs_address(to, field->to + offset), cs_address(from, field->from + offset), (size_t)width);
            bytes -= width;
        }
        offset = cs_max(offset - field->width, 0);
    }
}

static void copy_range(const cs_plan *plan, int level, char *to, const char *from, int64_t offset,
                       int64_t bytes)
{
    if (level < 0) {
        copy_within_record(plan, to, from, offset, bytes);
        return;
    }
    const cs_axis *axis = &plan->axes[level];
    int64_t unit = plan->units[level];
    int64_t step = offset / unit;
    for (offset -= step * unit; bytes > 0; offset = 0) {
        char *into = cs_address(to, step * axis->to);
        const char *out_of = cs_address(from, step * axis->from);
        int64_t width = cs_min(unit - offset, bytes);
        int64_t count = width == unit ? bytes / unit : 1;
        if (width == unit)
            copy_box(plan, level, count, into, out_of);
        else
            copy_range(plan, level - 1, into, out_of, offset, width);
        step += count;
        bytes -= count * width;
    }
}

void cs_plan_copy(const cs_plan *plan, char *to, const char *from, int64_t offset, int64_t bytes)
{
    copy_range(plan, plan->axis_count - 1, to, from, offset, bytes);
}
