#include "type_model.h"

#include "base/hash.h"

enum { MOST_BLOCKS = 24, MOST_DIMENSIONS = 3, MOST_ENTRIES = 400 };

#define BASIC(handle, size, storage, values)   \
    {                                          \
        handle, #handle, size, storage, values \
    }

static const model_basic basics[] = {
    BASIC(MPI_INT, sizeof(int), 'i', 1),
    BASIC(MPI_UNSIGNED, sizeof(int), 'i', 1),
    BASIC(MPI_FLOAT, sizeof(float), 'r', 1),
    BASIC(MPI_DOUBLE, sizeof(double), 'r', 1),
    BASIC(MPI_CHAR, 1, 'i', 1),
    BASIC(MPI_SHORT, sizeof(short), 'i', 1),
    BASIC(MPI_INT64_T, 8, 'i', 1),
    BASIC(MPI_LONG_DOUBLE, sizeof(long double), 'l', 1),
    BASIC(MPI_C_FLOAT_COMPLEX, 2 * sizeof(float), 'r', 2),
    BASIC(MPI_C_DOUBLE_COMPLEX, 2 * sizeof(double), 'r', 2),
    BASIC(MPI_C_BOOL, sizeof(bool), 't', 1),
    BASIC(MPI_BYTE, 1, 'b', 1),
    BASIC(MPI_PACKED, 1, 'p', 1),
};

static MPI_Comm self;
static uint64_t draws;

int model_start(void **state)
{
    (void)state;
    const char *seed = getenv("MODEL_SEED");
    draws = seed ? cs_hash_text(seed) : 0;
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_dup(MPI_COMM_SELF, &self);
    MPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN);
    return cs_types_start(self) ? 0 : -1;
}

int model_stop(void **state)
{
    (void)state;
    cs_types_stop();
    MPI_Comm_free(&self);
    return MPI_Finalize();
}

int model_draw(int low, int high)
{
    return low + (int)(cs_scramble(++draws) % (uint64_t)(high - low + 1));
}

static void add_entry(model *type, int64_t offset, const model_basic *basic)
{
    if (type->count == type->capacity) {
        type->capacity = 2 * type->capacity + 4;
        type->entries = realloc(type->entries, (size_t)type->capacity * sizeof(model_entry));
    }
    type->entries[type->count++] = (model_entry){offset, basic};
    type->size += basic->size;
}

static void add_elements(model *type, int64_t offset, int64_t count, const model *element)
{
    for (int64_t i = 0; i < count; i++)
        for (const model_entry *entry = element->entries; entry != element->entries + element->count; entry++)
            add_entry(type, offset + i * element->extent + entry->offset, entry->basic);
}

/* Padding and bounds are the library's to say. */
static model finish(model type, bool derived)
{
    MPI_Aint lower = 0;
    MPI_Aint extent = 0;
    if (derived)
        MPI_Type_commit(&type.handle);
    MPI_Type_get_extent(type.handle, &lower, &extent);
    type.extent = extent;
    type.derived = derived;
    return type;
}

static model finish_over(model type, model element)
{
    model_free(&element);
    return finish(type, true);
}

void model_free(model *type)
{
    if (type->derived)
        MPI_Type_free(&type->handle);
    free(type->entries);
}

static const model_basic *basic_of(MPI_Datatype handle)
{
    const model_basic *basic = basics;
    while (basic->handle != handle)
        basic++;
    return basic;
}

model model_named(MPI_Datatype handle)
{
    struct short_int {
        short value;
        int index;
    };
    model type = {.handle = handle};
    if (handle == MPI_2INT || handle == MPI_SHORT_INT) {
        add_entry(&type, 0, basic_of(handle == MPI_2INT ? MPI_INT : MPI_SHORT));
        add_entry(&type, offsetof(struct short_int, index), basic_of(MPI_INT));
    } else if (handle == MPI_DOUBLE_INT) {
        add_entry(&type, 0, basic_of(MPI_DOUBLE));
        add_entry(&type, sizeof(double), basic_of(MPI_INT));
    } else {
        add_entry(&type, 0, basic_of(handle));
    }
    return finish(type, false);
}

model model_vector(int count, int length, MPI_Aint stride, model element)
{
    model type = {0};
    MPI_Type_create_hvector(count, length, stride, element.handle, &type.handle);
    for (int i = 0; i < count; i++)
        add_elements(&type, i * stride, length, &element);
    return finish_over(type, element);
}

model model_resized(MPI_Aint extent, model element)
{
    model type = {0};
    MPI_Type_create_resized(element.handle, model_draw(-8, 8), extent, &type.handle);
    add_elements(&type, 0, 1, &element);
    return finish_over(type, element);
}

model model_struct(int count, const int *lengths, const MPI_Aint *offsets, model *members)
{
    model type = {0};
    MPI_Datatype handles[MOST_BLOCKS] = {0};
    for (int i = 0; i < count; i++)
        handles[i] = members[i].handle;
    MPI_Type_create_struct(count, lengths, offsets, handles, &type.handle);
    for (int i = 0; i < count; i++) {
        add_elements(&type, offsets[i], lengths[i], &members[i]);
        model_free(&members[i]);
    }
    return finish(type, true);
}

/* Mostly small, at times 0, and at times enough for the tuned loops. */
static int draw_count(void)
{
    int kind = model_draw(0, 19);
    return kind == 0 ? 0 : model_draw(1, kind < 15 ? 4 : MOST_BLOCKS);
}

static model random_vector(model element)
{
    model type = {0};
    int count = draw_count();
    int length = model_draw(0, 1) ? 1 : draw_count();
    int stride = model_draw(0, 3) ? length + model_draw(0, 3) : model_draw(-9, 9);
    if (model_draw(0, 1))
        return model_vector(count, length, stride * element.extent + model_draw(0, 1) * model_draw(-5, 5),
                            element);
    if (stride == length)
        MPI_Type_contiguous(count * length, element.handle, &type.handle);
    else
        MPI_Type_vector(count, length, stride, element.handle, &type.handle);
    for (int i = 0; i < count; i++)
        add_elements(&type, element.extent * i * stride, length, &element);
    return finish_over(type, element);
}

static model random_indexed(model element)
{
    int count = draw_count();
    bool one_length = model_draw(0, 1);
    bool in_bytes = model_draw(0, 1);
    int row = model_draw(0, 2) ? 0 : model_draw(1, 4); /* above 0 for a list that is really a grid */
    bool ascending = model_draw(0, 1);
    int lengths[MOST_BLOCKS] = {model_draw(1, 3)};
    int indices[MOST_BLOCKS] = {0};
    MPI_Aint offsets[MOST_BLOCKS] = {0};
    model type = {0};
    for (int i = 0, next = model_draw(-3, 3); i < count; next += lengths[i++] + model_draw(0, 2)) {
        lengths[i] = one_length || row ? lengths[0] : model_draw(0, 4);
        indices[i] = ascending ? next : model_draw(-40, 40);
        if (row)
            indices[i] = i / row * 19 + i % row * 4;
        offsets[i] = indices[i] * element.extent + (in_bytes && !ascending && !row ? model_draw(0, 3) : 0);
        add_elements(&type, offsets[i], lengths[i], &element);
    }
    if (one_length && in_bytes)
        MPI_Type_create_hindexed_block(count, lengths[0], offsets, element.handle, &type.handle);
    else if (one_length)
        MPI_Type_create_indexed_block(count, lengths[0], indices, element.handle, &type.handle);
    else if (in_bytes)
        MPI_Type_create_hindexed(count, lengths, offsets, element.handle, &type.handle);
    else
        MPI_Type_indexed(count, lengths, indices, element.handle, &type.handle);
    return finish_over(type, element);
}

static model random_struct(int depth)
{
    int count = model_draw(1, 4);
    int lengths[MOST_BLOCKS];
    MPI_Aint offsets[MOST_BLOCKS];
    model members[MOST_BLOCKS];
    MPI_Aint next = model_draw(0, 1) ? 0 : model_draw(-20, 20);
    for (int i = 0; i < count; i++) {
        members[i] = model_random(model_draw(0, depth));
        lengths[i] = model_draw(0, 9) ? model_draw(1, 3) : 0;
        offsets[i] = model_draw(0, 5) ? next : model_draw(-200, 200);
        next += lengths[i] * members[i].extent + (model_draw(0, 1) ? 0 : model_draw(1, 9));
    }
    return model_struct(count, lengths, offsets, members);
}

/* An array, and for each index of each dimension whether the type holds it. */
typedef struct {
    int dimensions, order;
    int sizes[MOST_DIMENSIONS];
    bool held[MOST_DIMENSIONS][MOST_BLOCKS];
} selection;

static selection random_array(void)
{
    selection array = {.dimensions = model_draw(1, MOST_DIMENSIONS),
                       .order = model_draw(0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN};
    for (int d = 0; d < array.dimensions; d++)
        array.sizes[d] = model_draw(1, MOST_BLOCKS / array.dimensions);
    return array;
}

static void add_selected(model *type, const selection *array, const model *element)
{
    int total = 1;
    for (int d = 0; d < array->dimensions; d++)
        total *= array->sizes[d];
    for (int cell = 0; cell < total; cell++) {
        bool held = true;
        for (int step = 0, rest = cell; step < array->dimensions; step++) {
            int d = array->order == MPI_ORDER_FORTRAN ? step : array->dimensions - 1 - step;
            held &= array->held[d][rest % array->sizes[d]];
            rest /= array->sizes[d];
        }
        add_elements(type, cell * element->extent, held, element);
    }
}

static model random_subarray(model element)
{
    selection array = random_array();
    int subsizes[MOST_DIMENSIONS];
    int starts[MOST_DIMENSIONS];
    for (int d = 0; d < array.dimensions; d++) {
        subsizes[d] = model_draw(0, 2) ? model_draw(1, array.sizes[d]) : array.sizes[d];
        starts[d] = model_draw(0, array.sizes[d] - subsizes[d]);
        for (int i = 0; i < subsizes[d]; i++)
            array.held[d][starts[d] + i] = true;
    }
    model type = {0};
    MPI_Type_create_subarray(array.dimensions, array.sizes, subsizes, starts, array.order, element.handle,
                             &type.handle);
    add_selected(&type, &array, &element);
    return finish_over(type, element);
}

static model random_darray(model element)
{
    static const int kinds[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC,
                                MPI_DISTRIBUTE_CYCLIC};
    selection array = random_array();
    int distributions[MOST_DIMENSIONS];
    int arguments[MOST_DIMENSIONS];
    int grid[MOST_DIMENSIONS];
    int ranks = 1;
    int rank = 0;
    for (int d = 0; d < array.dimensions; d++) {
        distributions[d] = kinds[model_draw(0, 3)];
        grid[d] = distributions[d] == MPI_DISTRIBUTE_NONE ? 1 : model_draw(1, 3);
        int length = distributions[d] == MPI_DISTRIBUTE_CYCLIC ? 1 : (array.sizes[d] + grid[d] - 1) / grid[d];
        arguments[d] = model_draw(0, 1) ? MPI_DISTRIBUTE_DFLT_DARG : (length += model_draw(0, 3));
        int me = model_draw(0, grid[d] - 1);
        for (int i = 0; i < array.sizes[d]; i++)
            array.held[d][i] = i / length % grid[d] == me;
        ranks *= grid[d];
        rank = rank * grid[d] + me;
    }
    model type = {0};
    MPI_Type_create_darray(ranks, rank, array.dimensions, array.sizes, distributions, arguments, grid,
                           array.order, element.handle, &type.handle);
    add_selected(&type, &array, &element);
    return finish_over(type, element);
}

static model duplicate(model element)
{
    model type = {0};
    MPI_Type_dup(element.handle, &type.handle);
    add_elements(&type, 0, 1, &element);
    return finish_over(type, element);
}

model model_random(int depth)
{
    if (depth == 0) {
        const MPI_Datatype pairs[] = {MPI_2INT, MPI_SHORT_INT, MPI_DOUBLE_INT};
        int which = model_draw(-3, (int)CS_LENGTH(basics) - 1);
        return model_named(which < 0 ? pairs[which + 3] : basics[which].handle);
    }
    int kind = model_draw(0, 12);
    if (kind < 2)
        return random_struct(depth - 1);
    model element = model_random(depth - 1);
    if (element.count > MOST_ENTRIES)
        return element;
    if (kind < 5)
        return random_vector(element);
    if (kind < 8)
        return random_indexed(element);
    if (kind < 10)
        return model_resized(model_draw(0, 1) ? model_draw(-16, 32) : element.extent + model_draw(0, 8),
                             element);
    if (kind == 10 || element.size == 0) /* Open MPI's array constructors need an element with data */
        return duplicate(element);
    return kind == 11 ? random_subarray(element) : random_darray(element);
}

int64_t *model_offsets(const model *type, int64_t count)
{
    int64_t *offsets = calloc((size_t)(count * type->size + 1), sizeof *offsets);
    int64_t *next = offsets;
    for (int64_t i = 0; i < count; i++)
        for (int64_t entry = 0; entry < type->count; entry++)
            for (int byte = 0; byte < type->entries[entry].basic->size; byte++)
                *next++ = i * type->extent + type->entries[entry].offset + byte;
    return offsets;
}

const cs_type *model_decoded(MPI_Datatype handle)
{
    const cs_type *type = NULL;
    if (cs_type_find(handle, &type) == CS_TYPE_UNCOMMITTED)
        MPI_Type_commit(&handle);
    cs_type_status status = cs_type_find(handle, &type);
    if (status != CS_TYPE_OK) {
        char text[2000];
        cs_type_spell(handle, text, sizeof text);
        fail_msg("status %d for %s", (int)status, text);
    }
    return type;
}

cs_block model_block(void *base, int64_t count, MPI_Datatype handle)
{
    const cs_type *type = model_decoded(handle);
    return (cs_block){base, type, count, count * type->size};
}
