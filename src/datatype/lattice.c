#include "datatype/lattice.h"

static void sort_axes(cs_lattice *lattice)
{
    for (int i = 0; i < lattice->rank; i++) {
        cs_lattice_axis axis = lattice->axes[i];
        if (axis.stride < 0) {
            lattice->start += (axis.count - 1) * axis.stride;
            axis.stride = -axis.stride;
        }
        int place = i;
        for (; place > 0 && lattice->axes[place - 1].stride > axis.stride; place--)
            lattice->axes[place] = lattice->axes[place - 1];
        lattice->axes[place] = axis;
    }
}

bool cs_lattice_normalise(cs_lattice *lattice)
{
    sort_axes(lattice);
    bool repeats = false;
    int kept = 0;
    for (int i = 0; i < lattice->rank; i++) {
        cs_lattice_axis axis = lattice->axes[i];
        cs_lattice_axis *inner = kept ? &lattice->axes[kept - 1] : NULL;
        if (axis.stride == 0)
            repeats = true;
        else if (!inner && axis.stride == lattice->width)
            lattice->width *= axis.count;
        else if (inner && axis.stride == inner->count * inner->stride)
            inner->count *= axis.count;
        else
            lattice->axes[kept++] = axis;
    }
    lattice->rank = kept;
    lattice->span[0] = lattice->width;
    for (int i = 0; i < kept; i++)
        lattice->span[i + 1] = lattice->span[i] + (lattice->axes[i].count - 1) * lattice->axes[i].stride;
    return repeats;
}

/* The first `rank` axes of a lattice, moved to `start`. */
typedef struct {
    const cs_lattice *lattice;
    int rank;
    int64_t start;
} section;

static int64_t outer_stride(section of)
{
    return of.rank ? of.lattice->axes[of.rank - 1].stride : 0;
}

static section step_into(section of, int64_t index)
{
    return (section){of.lattice, of.rank - 1, of.start + index * outer_stride(of)};
}

static int64_t divide_down(int64_t value, int64_t unit)
{
    return value / unit - (value % unit < 0);
}

/* Tries only the steps of the larger stride whose bounds meet the other side. Where the two strides are
 * equal, only the difference of the two indices matters. */
static cs_overlap meet(section a, section b, int64_t *steps_left, int64_t *address)
{
    if (--*steps_left < 0)
        return CS_OVERLAP_UNKNOWN;
    if (a.start + a.lattice->span[a.rank] <= b.start || b.start + b.lattice->span[b.rank] <= a.start)
        return CS_DISJOINT;
    if (outer_stride(a) < outer_stride(b))
        return meet(b, a, steps_left, address);
    int64_t stride = outer_stride(a);
    if (stride == 0) {
        *address = cs_max(a.start, b.start);
        return CS_OVERLAPPING;
    }

    bool in_step = stride == outer_stride(b);
    int64_t distance = b.start - a.start;
    int64_t first = cs_max(divide_down(distance - a.lattice->span[a.rank - 1], stride) + 1,
                           in_step ? 1 - b.lattice->axes[b.rank - 1].count : 0);
    int64_t last = cs_min(divide_down(distance + b.lattice->span[b.rank - in_step] - 1, stride),
                          a.lattice->axes[a.rank - 1].count - 1);
    cs_overlap verdict = CS_DISJOINT;
    for (int64_t i = first; i <= last && verdict == CS_DISJOINT; i++)
        verdict =
            meet(step_into(a, cs_max(i, 0)), in_step ? step_into(b, cs_max(-i, 0)) : b, steps_left, address);
    return verdict;
}

cs_overlap cs_lattices_meet(const cs_lattice *a, const cs_lattice *b, int64_t *steps_left, int64_t *address)
{
    return meet((section){a, a->rank, a->start}, (section){b, b->rank, b->start}, steps_left, address);
}

cs_overlap cs_lattice_meets_itself(const cs_lattice *lattice, int64_t *steps_left, int64_t *address)
{
    cs_overlap verdict = CS_DISJOINT;
    for (int level = 0; level < lattice->rank; level++) {
        cs_lattice_axis axis = lattice->axes[level];
        section whole = {lattice, level + 1, lattice->start};
        for (int64_t i = 1; i < axis.count && i * axis.stride < lattice->span[level] && !verdict; i++)
            verdict = meet(step_into(whole, 0), step_into(whole, i), steps_left, address);
    }
    return verdict;
}
