/* What the datatype tests share: MPI's start, and random types with their type maps written out in full. */
#ifndef TYPE_MODEL_H
#define TYPE_MODEL_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "datatype/block.h"

typedef struct {
    MPI_Datatype handle;
    const char *name;
    int size;
    char storage; /* i, r, l (long double), t (truth), b (byte) or p (packed) */
    int values;   /* 2 for a complex number */
} model_basic;

typedef struct {
    int64_t offset;
    const model_basic *basic;
} model_entry;

typedef struct {
    MPI_Datatype handle;
    bool derived;
    int64_t size, extent;
    model_entry *entries;
    int64_t count, capacity;
} model;

/* cmocka's group setup and teardown. MODEL_SEED in the environment picks other random cases. */
int model_start(void **state);
int model_stop(void **state);

/* From `low` to `high`, both included. */
int model_draw(int low, int high);

/* A committed type of at most `depth` nested constructors. */
model model_random(int depth);
model model_named(MPI_Datatype handle);

/* These use their arguments up, and give a committed type. */
model model_vector(int count, int length, MPI_Aint stride, model element);
model model_resized(MPI_Aint extent, model element);
model model_struct(int count, const int *lengths, const MPI_Aint *offsets, model *members);

void model_free(model *type);

/* The offset of each byte in the stream of `count` elements, for free(). */
int64_t *model_offsets(const model *type, int64_t count);

/* Commits the type if need be, and expects it to decode. */
const cs_type *model_decoded(MPI_Datatype handle);
cs_block model_block(void *base, int64_t count, MPI_Datatype handle);

#endif
