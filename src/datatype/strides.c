/* The overlap test by strides. Blocks are taken apart into lattices. Those whose addresses differ modulo
 * some stride cannot meet, which sorts columns, fields and the tiles of an array apart in n log n. Only what
 * is left is tested in pairs. */
#include <stdlib.h>

#include "datatype/arena.h"
#include "datatype/lattice.h"
#include "datatype/search.h"

enum { LATTICE_LIMIT = 1 << 16, SORT_STEPS = 4 };

typedef struct {
    cs_search *search;
    cs_lattice *items;
    int64_t count, capacity, limit;
} lattices;

static bool add_part(lattices *all, const cs_layout *layout, cs_part part, cs_lattice *outer);

/* `outer` holds the loops around the node and its address, and is left as it was. */
static bool add_node(lattices *all, const cs_layout *layout, const cs_node *node, cs_lattice *outer)
{
    if (node->kind == CS_NODE_LOOP && node->count > 1) {
        if (outer->rank == CS_LATTICE_AXES)
            return false;
        outer->axes[outer->rank++] = (cs_lattice_axis){node->count, node->stride};
        bool added = add_part(all, layout, cs_node_part(node, 0), outer);
        outer->rank--;
        return added;
    }
    bool added = node->count <= all->limit - all->count;
    for (int64_t i = 0; i < node->count && added; i++)
        added = add_part(all, layout, cs_node_part(node, i), outer);
    return added;
}

static bool add_run(lattices *all, const cs_lattice *outer, int64_t width)
{
    cs_lattice *items =
        all->count < all->limit ? cs_grow(all->items, &all->capacity, all->count, sizeof *items) : NULL;
    if (!items)
        return false;
    all->items = items;
    items[all->count] = *outer;
    items[all->count++].width = width;
    return true;
}

static bool add_part(lattices *all, const cs_layout *layout, cs_part part, cs_lattice *outer)
{
    outer->start += part.offset;
    bool added = part.node ? add_node(all, layout, cs_node_at(layout, part.node), outer)
                           : add_run(all, outer, part.size);
    outer->start -= part.offset;
    return added;
}

static bool add_block(lattices *all, int64_t owner)
{
    const cs_block *block = cs_search_block(all->search, owner);
    const cs_layout *layout = block->type->layout;
    cs_node elements = cs_layout_elements(layout, block->count);
    cs_lattice outer = {.start = (intptr_t)cs_address(block->base, layout->root.offset), .owner = owner};
    return add_node(all, layout, &elements, &outer);
}

static bool are_rivals(const lattices *all, const cs_span *a, const cs_span *b)
{
    return all->search->within || cs_search_is_second(all->search, all->items[a->owner].owner) !=
                                      cs_search_is_second(all->search, all->items[b->owner].owner);
}

static bool holds_rivals(const lattices *all, const cs_span *spans, int64_t count)
{
    for (int64_t i = 1; i < count; i++)
        if (are_rivals(all, &spans[0], &spans[i]))
            return true;
    return false;
}

/* From here on, a span's owner is a lattice. */
static bool sort_by_bounds(const lattices *all, cs_span *spans, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        const cs_lattice *lattice = &all->items[spans[i].owner];
        spans[i].start = lattice->start;
        spans[i].end = lattice->start + lattice->span[lattice->rank];
    }
    return cs_spans_sort(spans, count);
}

static cs_overlap test_pairs(const lattices *all, cs_span *spans, int64_t count)
{
    cs_search *search = all->search;
    if (!sort_by_bounds(all, spans, count))
        return CS_OVERLAP_UNKNOWN;
    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = i + 1; j < count && spans[j].start < spans[i].end; j++) {
            const cs_lattice *a = &all->items[spans[i].owner];
            const cs_lattice *b = &all->items[spans[j].owner];
            int64_t address = 0;
            cs_overlap verdict = --search->steps_left < 0 ? CS_OVERLAP_UNKNOWN : CS_DISJOINT;
            if (are_rivals(all, &spans[i], &spans[j]))
                verdict = cs_lattices_meet(a, b, &search->steps_left, &address);
            if (verdict != CS_DISJOINT)
                return verdict == CS_OVERLAPPING ? cs_search_found(search, a->owner, b->owner, address)
                                                 : verdict;
        }
    }
    return CS_DISJOINT;
}

/* The largest stride below `limit`, or 0. */
static int64_t next_modulus(const lattices *all, const cs_span *spans, int64_t count, int64_t limit)
{
    int64_t modulus = 0;
    for (int64_t i = 0; i < count; i++) {
        const cs_lattice *lattice = &all->items[spans[i].owner];
        for (int k = 0; k < lattice->rank && lattice->axes[k].stride < limit; k++)
            modulus = cs_max(modulus, lattice->axes[k].stride);
    }
    return modulus;
}

/* An arc of the circle of residues that holds all of the lattice's. */
static void project(const cs_lattice *lattice, int64_t modulus, cs_span *arc)
{
    arc->start = lattice->start - modulus * (lattice->start / modulus - (lattice->start % modulus < 0));
    arc->end = arc->start + lattice->width;
    for (int k = 0; k < lattice->rank; k++)
        arc->end += (lattice->axes[k].count - 1) * (lattice->axes[k].stride % modulus);
}

/* Lays the arcs out on a line, sorted, by cutting the circle where none crosses. False where it cannot. */
static bool sort_by_residues(const lattices *all, cs_span *spans, int64_t count, int64_t modulus)
{
    int64_t covered = 0; /* by the arcs that wrap around */
    for (int64_t i = 0; i < count; i++) {
        project(&all->items[spans[i].owner], modulus, &spans[i]);
        covered = cs_max(covered, spans[i].end - modulus);
    }
    if (!cs_spans_sort(spans, count))
        return false;
    int64_t cut = 0;
    for (; cut < count && spans[cut].start < covered; cut++) {
        covered = cs_max(covered, spans[cut].end);
        spans[cut].start += modulus;
        spans[cut].end += modulus;
    }
    return cut < count && cs_spans_sort(spans, count);
}

static cs_overlap separate(const lattices *all, cs_span *spans, int64_t count, int64_t limit, int depth);

static cs_overlap separate_clusters(const lattices *all, cs_span *spans, int64_t count, int64_t limit,
                                    int depth)
{
    cs_overlap verdict = CS_DISJOINT;
    for (int64_t done = 0, length = 0; done < count && verdict == CS_DISJOINT; done += length) {
        length = cs_spans_cluster(spans + done, count - done);
        if (holds_rivals(all, spans + done, length))
            verdict = separate(all, spans + done, length, limit, depth);
    }
    return verdict;
}

static cs_overlap separate(const lattices *all, cs_span *spans, int64_t count, int64_t limit, int depth)
{
    for (; depth < 2 * CS_LATTICE_AXES; depth++) {
        limit = next_modulus(all, spans, count, limit);
        if (limit == 0)
            break;
        all->search->steps_left -= SORT_STEPS * count;
        if (all->search->steps_left < 0)
            return CS_OVERLAP_UNKNOWN;
        if (sort_by_residues(all, spans, count, limit))
            return separate_clusters(all, spans, count, limit, depth + 1);
    }
    return test_pairs(all, spans, count);
}

static cs_overlap normalise_each(const lattices *all)
{
    cs_search *search = all->search;
    for (cs_lattice *lattice = all->items; lattice < all->items + all->count; lattice++) {
        bool repeats = cs_lattice_normalise(lattice);
        if (!search->within)
            continue;
        int64_t address = lattice->start;
        cs_overlap verdict =
            repeats ? CS_OVERLAPPING : cs_lattice_meets_itself(lattice, &search->steps_left, &address);
        if (verdict != CS_DISJOINT)
            return verdict == CS_OVERLAPPING
                       ? cs_search_found(search, lattice->owner, lattice->owner, address)
                       : verdict;
    }
    return CS_DISJOINT;
}

static cs_overlap test_lattices(const lattices *all)
{
    cs_overlap verdict = normalise_each(all);
    if (verdict != CS_DISJOINT || all->count < 2)
        return verdict;
    cs_span *spans = calloc((size_t)all->count, sizeof *spans);
    if (!spans)
        return CS_OVERLAP_UNKNOWN;
    for (int64_t i = 0; i < all->count; i++)
        spans[i].owner = i;
    verdict = sort_by_bounds(all, spans, all->count) ? separate_clusters(all, spans, all->count, INT64_MAX, 0)
                                                     : CS_OVERLAP_UNKNOWN;
    free(spans);
    return verdict;
}

cs_overlap cs_search_strides(cs_search *search, const cs_span *cluster, int64_t count)
{
    lattices all = {.search = search, .limit = cs_min(LATTICE_LIMIT, search->steps_left / SORT_STEPS)};
    bool added = true;
    for (int64_t i = 0; i < count && added; i++)
        added = add_block(&all, cluster[i].owner);
    search->steps_left -= SORT_STEPS * all.count;
    cs_overlap verdict = added ? test_lattices(&all) : CS_OVERLAP_UNKNOWN;
    free(all.items);
    return verdict;
}
