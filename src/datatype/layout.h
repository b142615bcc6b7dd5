/* Where a type's bytes lie: nested loops and lists over runs of bytes.
 *
 * A layout is one array of words without pointers, so a copy of its `bytes` works in any process, at any
 * address that is a multiple of 8. A node's offsets count from the first byte of its stream. No part is
 * empty.
 */
#ifndef CS_DATATYPE_LAYOUT_H
#define CS_DATATYPE_LAYOUT_H

#include "datatype/decoded.h"

typedef struct {
    int64_t offset; /* of its stream's first byte */
    int64_t size;
    int64_t node; /* the node's index, or 0 for a plain run */
} cs_part;

struct cs_layout {
    int64_t bytes; /* of the whole array */
    int64_t extent;
    cs_part root; /* one element; all zero for a type without data */
};

typedef enum {
    CS_NODE_LOOP,    /* `child`, every `stride` bytes */
    CS_NODE_UNIFORM, /* `child` at listed offsets; followed by the offsets */
    CS_NODE_RUNS,    /* runs of several sizes; followed by offsets, and count + 1 starts in the stream */
    CS_NODE_MIXED,   /* any parts; followed by offsets, starts and nodes */
} cs_node_kind;

typedef struct {
    int64_t lower, upper; /* the lowest byte, and one past the highest */
    int64_t runs;
    int64_t disjoint; /* 1 where bounds alone show that no byte is held twice */
} cs_outline;

typedef struct {
    int64_t kind;
    int64_t size;
    int64_t count; /* of parts */
    int64_t stride;
    int64_t child, child_size;
    cs_outline outline;
} cs_node;

static inline const cs_node *cs_node_at(const cs_layout *layout, int64_t index)
{
    return (const cs_node *)((const int64_t *)layout + index);
}

static inline const int64_t *cs_node_offsets(const cs_node *list)
{
    return (const int64_t *)(list + 1);
}

static inline const int64_t *cs_node_starts(const cs_node *list)
{
    return cs_node_offsets(list) + list->count;
}

/* Where in the node's stream a part starts, for an index up to `count`. */
static inline int64_t cs_node_start(const cs_node *node, int64_t index)
{
    return node->kind <= CS_NODE_UNIFORM ? index * node->child_size : cs_node_starts(node)[index];
}

static inline cs_part cs_node_part(const cs_node *node, int64_t index)
{
    if (node->kind == CS_NODE_LOOP)
        return (cs_part){index * node->stride, node->child_size, node->child};
    int64_t offset = cs_node_offsets(node)[index];
    if (node->kind == CS_NODE_UNIFORM)
        return (cs_part){offset, node->child_size, node->child};
    const int64_t *starts = cs_node_starts(node);
    return (cs_part){offset, starts[index + 1] - starts[index],
                     node->kind == CS_NODE_MIXED ? starts[node->count + 1 + index] : 0};
}

/* The part that holds this byte of the node's stream; `count` for the stream's end. */
int64_t cs_node_seek(const cs_node *node, int64_t offset);

/* A part's outline, counted from its own offset. */
static inline cs_outline cs_part_outline(const cs_layout *layout, cs_part part)
{
    return part.node ? cs_node_at(layout, part.node)->outline : (cs_outline){0, part.size, 1, 1};
}

/* Fills in the loop of `count` > 0 times `part`. False where its size or bounds leave 64 bits. */
bool cs_node_loop(const cs_layout *layout, cs_part part, int64_t count, int64_t stride, cs_node *loop);

/* The loop over `count` elements, with no outline. Its origin is root.offset. */
static inline cs_node cs_layout_elements(const cs_layout *layout, int64_t count)
{
    return (cs_node){.kind = CS_NODE_LOOP,
                     .size = count * layout->root.size,
                     .count = count,
                     .stride = layout->extent,
                     .child = layout->root.node,
                     .child_size = layout->root.size};
}

/* `count` runs of `width` bytes, `stride` apart, which follow each other in the stream. */
typedef struct {
    int64_t offset; /* counted as the type's displacements are */
    int64_t width, count, stride;
} cs_strip;

/* Returns whether the walk shall go on. */
typedef bool cs_strip_visitor(void *context, const cs_strip *strip);

/* Visits bytes [offset, offset + bytes) of the stream of elements, in order, for a layout with data and
 * bytes > 0. False if the visitor ended it. */
bool cs_layout_walk(const cs_layout *layout, int64_t offset, int64_t bytes, cs_strip_visitor *visit,
                    void *context);

#endif
