/* The memory of calls. Every word is compared, those between the blocks and elements too. */
#include <stdlib.h>
#include <string.h>

#include "mixed/mixed.h"

enum { UNTOUCHED_BYTE = 0xee, GUARD_WORDS = 4 };

int roll_count(dice *source)
{
    static const int limits[] = {0, 1, 4, 4, 40, 40, 40, 600, 5000, 40000};
    const int limit = limits[roll(source, 0, LENGTH(limits) - 1)];
    return roll(source, limit > 0, limit);
}

static MPI_Datatype element_type(int stride)
{
    return stride == 1 ? MPI_UNSIGNED : spaced(1, stride, MPI_UNSIGNED);
}

buffer *make_buffer(int blocks, const int *counts, int stride, bool gaps)
{
    buffer *memory = allocate(1, sizeof *memory);
    memory->stride = stride;
    memory->type = element_type(stride);
    int order[MAX_RANKS], elements = 0;
    roll_order(&program.own, blocks, order);
    for (int i = 0; i < blocks; i++) {
        const int block = gaps ? order[i] : i;
        elements += gaps ? roll(&program.own, 0, 2) : 0;
        memory->counts[block] = counts[block];
        memory->displacements[block] = elements;
        memory->byte_displacements[block] = elements * stride * (int)sizeof(unsigned);
        memory->types[block] = memory->type;
        elements += counts[block];
    }
    memory->length = (size_t)elements * (size_t)stride + GUARD_WORDS;
    memory->words = allocate(memory->length, sizeof(unsigned));
    memory->expected = allocate(memory->length, sizeof(unsigned));
    reset_buffer(memory);
    return memory;
}

void reset_buffer(buffer *memory)
{
    memset(memory->words, UNTOUCHED_BYTE, memory->length * sizeof(unsigned));
    memset(memory->expected, UNTOUCHED_BYTE, memory->length * sizeof(unsigned));
}

size_t index_of(const buffer *memory, int block, int element)
{
    return ((size_t)memory->displacements[block] + (size_t)element) * (size_t)memory->stride;
}

unsigned value_of(const operation *op, int from, int to, int element)
{
    dice source = {op->data.state + ((uint64_t)from << 48) + ((uint64_t)to << 32) + (uint64_t)element};
    return (unsigned)roll_bits(&source);
}

void expect_block(buffer *memory, int block, const operation *op, int from, int to)
{
    for (int i = 0; i < memory->counts[block]; i++)
        memory->expected[index_of(memory, block, i)] = value_of(op, from, to, i);
}

void fill_block(buffer *memory, int block, const operation *op, int from, int to)
{
    expect_block(memory, block, op, from, to);
    for (int i = 0; i < memory->counts[block]; i++)
        memory->words[index_of(memory, block, i)] = memory->expected[index_of(memory, block, i)];
}

static void free_type(buffer *memory)
{
    if (memory && memory->type != MPI_UNSIGNED && memory->type != MPI_DATATYPE_NULL)
        MPI_Type_free(&memory->type);
}

void free_handles(operation *op)
{
    free_type(op->send);
    free_type(op->receive);
    if (op->sum != MPI_SUM && op->sum != MPI_OP_NULL)
        MPI_Op_free(&op->sum);
}

static void verify_buffer(const operation *op, const buffer *memory, const char *role)
{
    for (size_t i = 0; memory && i < memory->length; i++)
        if (memory->words[i] != memory->expected[i])
            fail("%s #%d: word %zu of %zu in the %s buffer is %#x, not %#x", op->name, op->number, i,
                 memory->length, role, memory->words[i], memory->expected[i]);
}

void verify_buffers(const operation *op)
{
    verify_buffer(op, op->send, "send");
    verify_buffer(op, op->receive, "receive");
}

static void free_buffer(buffer *memory)
{
    if (!memory)
        return;
    free(memory->words);
    free(memory->expected);
    free(memory);
}

void free_buffers(operation *op)
{
    free_handles(op);
    free_buffer(op->send);
    free_buffer(op->receive);
    op->send = op->receive = NULL;
}
