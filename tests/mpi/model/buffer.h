/* A buffer among guard bytes, beside a copy that says what it should hold after the call. */
#ifndef TESTS_MODEL_BUFFER_H
#define TESTS_MODEL_BUFFER_H

#include "model/dice.h"
#include "model/typemap.h"

/* `count` elements, `offset` bytes from the buffer's address. */
typedef struct {
    const typemap *type;
    int count;
    MPI_Aint offset;
} block;

typedef struct {
    void *address; /* for MPI. It may lie outside the memory, as the blocks decide. */
    unsigned char *actual, *expected;
    size_t length;
    MPI_Aint origin; /* of `address`, within both */
} buffer;

size_t block_bytes(const block *part);

/* Memory for the blocks, filled with noise. The address is a multiple of `alignment`, at most 16. */
buffer buffer_create(dice *source, const block *blocks, int count, int alignment);

/* The block holds `stream` before the call, and is expected to after it unless buffer_expect() says else. */
void buffer_fill(buffer *memory, const block *part, const unsigned char *stream);
void buffer_expect(buffer *memory, const block *part, const unsigned char *stream);

/* Fails at the first byte, in a block or not, that is not as expected. Frees the buffer. */
void buffer_verify(buffer *memory, const char *name, const block *blocks, int count);

#endif
