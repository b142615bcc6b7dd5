#include "model/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "support/support.h"

enum { GUARD_BYTES = 256 };

typedef struct {
    MPI_Aint low, high;
} bounds;

size_t block_bytes(const block *part)
{
    return (size_t)(part->count * part->type->size);
}

static bounds bounds_of(const block *part)
{
    MPI_Aint last = (part->count - 1) * part->type->extent;
    return (bounds){part->offset + part->type->low + (last < 0 ? last : 0),
                    part->offset + part->type->high + (last > 0 ? last : 0)};
}

buffer buffer_create(dice *source, const block *blocks, int count, int alignment)
{
    bounds all = {0, 0};
    for (int i = 0; i < count; i++) {
        if (block_bytes(&blocks[i]) == 0)
            continue;
        bounds one = bounds_of(&blocks[i]);
        bool first = all.low == all.high;
        all.low = first || one.low < all.low ? one.low : all.low;
        all.high = first || one.high > all.high ? one.high : all.high;
    }
    buffer memory = {.origin = (GUARD_BYTES - all.low + roll(source, 0, 63)) / alignment * alignment};
    memory.length = (size_t)(memory.origin + all.high + GUARD_BYTES);
    memory.actual = allocate(memory.length, 1);
    memory.expected = allocate(memory.length, 1);
    memory.address = (void *)((uintptr_t)memory.actual + (uintptr_t)memory.origin);
    roll_bytes(source, memory.length, memory.actual);
    memcpy(memory.expected, memory.actual, memory.length);
    return memory;
}

void buffer_fill(buffer *memory, const block *part, const unsigned char *stream)
{
    typemap_unpack(part->type, part->count, stream, memory->actual + (memory->origin + part->offset));
    buffer_expect(memory, part, stream);
}

void buffer_expect(buffer *memory, const block *part, const unsigned char *stream)
{
    typemap_unpack(part->type, part->count, stream, memory->expected + (memory->origin + part->offset));
}

static void report(const buffer *memory, const char *name, const block *blocks, int count)
{
    size_t first = 0, wrong = 0;
    for (size_t at = 0; at < memory->length; at++)
        if (memory->actual[at] != memory->expected[at] && wrong++ == 0)
            first = at;
    MPI_Aint offset = (MPI_Aint)first - memory->origin;
    for (int i = 0; i < count; i++) {
        bounds one = bounds_of(&blocks[i]);
        if (block_bytes(&blocks[i]) > 0 && one.low <= offset && offset < one.high)
            fail("%zu wrong bytes in the %s buffer, the first at %ld (0x%02x for 0x%02x),\n"
                 "  within block %d: %d x %s, size %ld, extent %ld, at %ld",
                 wrong, name, (long)offset, memory->actual[first], memory->expected[first], i,
                 blocks[i].count, blocks[i].type->spelling, (long)blocks[i].type->size,
                 (long)blocks[i].type->extent, (long)blocks[i].offset);
    }
    fail("%zu wrong bytes in the %s buffer, the first at %ld, outside all blocks", wrong, name, (long)offset);
}

void buffer_verify(buffer *memory, const char *name, const block *blocks, int count)
{
    if (memcmp(memory->actual, memory->expected, memory->length) != 0)
        report(memory, name, blocks, count);
    free(memory->actual);
    free(memory->expected);
}
