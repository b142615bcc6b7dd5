/* Sorts blocks into clusters by their bounds. A cluster of few runs is walked; any other is tried by its
 * strides first. */
#include "datatype/overlap.h"

#include <stdlib.h>

#include "datatype/search.h"

enum { STEP_BUDGET = 1 << 21, RUN_BUDGET = 1 << 19, FEW_RUNS_EACH = 4, FEW_SPANS = 64 };

/* No memory lies this far out. Staying inside keeps all sums of addresses and spans within 64 bits. */
static const int64_t FARTHEST = INT64_C(1) << 59;

/* A block's outline, in addresses. False where it is absurd. */
static bool outline_of(const cs_block *block, cs_outline *outline)
{
    const cs_layout *layout = block->type->layout;
    cs_node loop;
    if (!cs_node_loop(layout, layout->root, block->count, layout->extent, &loop))
        return false;
    int64_t origin = (intptr_t)cs_address(block->base, layout->root.offset);
    *outline = loop.outline;
    if (origin < -FARTHEST || origin > FARTHEST || outline->lower < -FARTHEST || outline->upper > FARTHEST)
        return false;
    outline->lower += origin;
    outline->upper += origin;
    return true;
}

/* Among sorted runs, one that starts before the farthest end of its rivals shares its first byte. */
static cs_overlap sweep(const cs_search *search, const cs_span *runs, int64_t count)
{
    const cs_span *farthest[2] = {NULL, NULL};
    for (const cs_span *run = runs; run < runs + count; run++) {
        bool side = cs_search_is_second(search, run->owner);
        const cs_span *rival = farthest[search->within ? side : !side];
        if (rival && run->start < rival->end)
            return cs_search_found(search, rival->owner, run->owner, run->start);
        if (!farthest[side] || run->end > farthest[side]->end)
            farthest[side] = run;
    }
    return CS_DISJOINT;
}

typedef struct {
    cs_span *runs;
    int64_t count;
    int64_t owner;
    const char *base;
} collector;

static bool collect(void *context, const cs_strip *strip)
{
    collector *into = context;
    for (int64_t i = 0; i < strip->count; i++) {
        int64_t start = (intptr_t)cs_address(into->base, strip->offset + i * strip->stride);
        into->runs[into->count++] = (cs_span){start, start + strip->width, into->owner};
    }
    return true;
}

static cs_overlap walk(cs_search *search, const cs_span *cluster, int64_t count, int64_t runs)
{
    if (runs <= 0 || runs > search->runs_left)
        return CS_OVERLAP_UNKNOWN;
    search->runs_left -= runs;
    collector into = {.runs = malloc((size_t)runs * sizeof(cs_span))};
    if (!into.runs)
        return CS_OVERLAP_UNKNOWN;
    for (int64_t i = 0; i < count; i++) {
        const cs_block *block = cs_search_block(search, cluster[i].owner);
        into.owner = cluster[i].owner;
        into.base = block->base;
        cs_layout_walk(block->type->layout, 0, block->count * block->type->size, collect, &into);
    }
    cs_overlap verdict =
        cs_spans_sort(into.runs, into.count) ? sweep(search, into.runs, into.count) : CS_OVERLAP_UNKNOWN;
    free(into.runs);
    return verdict;
}

static cs_overlap test_cluster(cs_search *search, const cs_span *cluster, int64_t count)
{
    int64_t runs = 0;
    int64_t seconds = 0;
    cs_outline outline = {0};
    for (int64_t i = 0; i < count; i++) {
        outline_of(cs_search_block(search, cluster[i].owner), &outline);
        runs += cs_min(outline.runs, INT32_MAX);
        seconds += cs_search_is_second(search, cluster[i].owner);
    }
    if (search->within ? count == 1 && outline.disjoint : seconds == 0 || seconds == count)
        return CS_DISJOINT;
    if (runs <= count) /* each block is one run */
        return sweep(search, cluster, count);
    cs_overlap verdict = CS_OVERLAP_UNKNOWN;
    if (runs > FEW_RUNS_EACH * count || runs > search->runs_left)
        verdict = cs_search_strides(search, cluster, count);
    return verdict == CS_OVERLAP_UNKNOWN ? walk(search, cluster, count, runs) : verdict;
}

static cs_overlap test_blocks(cs_search *search, cs_span *spans)
{
    cs_overlap verdict = CS_DISJOINT;
    int64_t count = 0;
    for (int64_t owner = 0; owner < search->count; owner++) {
        const cs_block *block = cs_search_block(search, owner);
        cs_outline outline;
        if (block->bytes <= 0)
            continue;
        if (outline_of(block, &outline))
            spans[count++] = (cs_span){outline.lower, outline.upper, owner};
        else
            verdict = CS_OVERLAP_UNKNOWN;
    }
    if (!cs_spans_sort(spans, count))
        return CS_OVERLAP_UNKNOWN;
    for (int64_t done = 0, length = 0; done < count && verdict != CS_OVERLAPPING; done += length) {
        length = cs_spans_cluster(spans + done, count - done);
        verdict = cs_overlap_join(verdict, test_cluster(search, spans + done, length));
    }
    return verdict;
}

static cs_overlap run_search(cs_search *search)
{
    search->steps_left = STEP_BUDGET;
    search->runs_left = RUN_BUDGET;
    cs_span few[FEW_SPANS];
    cs_span *spans = search->count <= FEW_SPANS ? few : malloc((size_t)search->count * sizeof *spans);
    if (!spans)
        return CS_OVERLAP_UNKNOWN;
    cs_overlap verdict = test_blocks(search, spans);
    if (spans != few)
        free(spans);
    return verdict;
}

/* The usual case, in one pass: dense blocks in ascending order. */
static bool are_dense_and_ascending(const cs_block *blocks, int count)
{
    uintptr_t end = 0;
    for (const cs_block *block = blocks; block < blocks + count; block++) {
        if (block->bytes <= 0)
            continue;
        uintptr_t start = (uintptr_t)cs_block_at(block, 0);
        if (!cs_block_is_dense(block) || start < end ||
            __builtin_add_overflow(start, (uintptr_t)block->bytes, &end))
            return false;
    }
    return true;
}

cs_overlap cs_overlap_within(const cs_block *blocks, int count, cs_clash *clash)
{
    if (count <= 0 || are_dense_and_ascending(blocks, count))
        return CS_DISJOINT;
    return run_search(
        &(cs_search){.firsts = blocks, .first_count = count, .count = count, .within = true, .clash = clash});
}

/* The bounds of all the blocks together; the whole address space where one is absurd. */
static cs_span hull_of(const cs_block *blocks, int count)
{
    cs_span hull = {INT64_MAX, INT64_MIN, 0};
    for (int i = 0; i < count; i++) {
        cs_outline outline;
        if (blocks[i].bytes <= 0)
            continue;
        if (cs_block_is_dense(&blocks[i])) {
            outline.lower = (intptr_t)cs_block_at(&blocks[i], 0);
            outline.upper = (intptr_t)cs_block_at(&blocks[i], blocks[i].bytes);
        } else if (!outline_of(&blocks[i], &outline)) {
            return (cs_span){INT64_MIN, INT64_MAX, 0};
        }
        hull.start = cs_min(hull.start, outline.lower);
        hull.end = cs_max(hull.end, outline.upper);
    }
    return hull;
}

cs_overlap cs_overlap_between(const cs_block *firsts, int first_count, const cs_block *seconds,
                              int second_count, cs_clash *clash)
{
    cs_span one = hull_of(firsts, first_count);
    cs_span other = hull_of(seconds, second_count);
    if (one.end <= other.start || other.end <= one.start)
        return CS_DISJOINT;
    return run_search(&(cs_search){.firsts = firsts,
                                   .seconds = seconds,
                                   .first_count = first_count,
                                   .count = (int64_t)first_count + second_count,
                                   .clash = clash});
}
