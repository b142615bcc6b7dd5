#include "datatype/decode.h"

#include <stdlib.h>

#include "datatype/array.h"
#include "datatype/basic.h"
#include "datatype/contents.h"
#include "datatype/sequence.h"

typedef struct {
    cs_arena layout; /* its `failed` also stands for a type that cannot be decoded */
    cs_arena signature;
    int depth;
    int64_t basics[CS_BASIC_LIMIT]; /* the sequences of the named types met so far */
} decoder;

typedef struct {
    cs_part part;
    cs_repeat signature;
    int64_t extent;
} shape;

static shape decode(decoder *state, MPI_Datatype handle);

static shape give_up(decoder *state)
{
    state->layout.failed = true;
    return (shape){0};
}

static shape decode_members(decoder *state, int64_t count, const int64_t *lengths, const int64_t *offsets,
                            const MPI_Datatype *types)
{
    cs_arena *arena = &state->layout;
    cs_part_list parts = {0};
    cs_repeat_list repeats = {0};
    MPI_Datatype known = MPI_DATATYPE_NULL;
    shape member = {0};
    for (int64_t i = 0; i < count && !arena->failed; i++) {
        if (lengths[i] == 0)
            continue;
        if (types[i] != known)
            member = decode(state, known = types[i]);
        cs_part block = cs_build_loop(arena, member.part, lengths[i], member.extent);
        cs_build_append(arena, &parts, cs_build_shift(arena, block, offsets[i]));
        cs_sequence_append(&state->signature, &repeats,
                           cs_sequence_repeat(&state->signature, member.signature, lengths[i]));
    }
    return (shape){cs_build_list(arena, &parts), cs_sequence_join(&state->signature, &repeats), 0};
}

static shape decode_named(decoder *state, MPI_Datatype handle, int64_t size)
{
    int index = cs_basic_find(handle);
    if (index < 0)
        return give_up(state);
    const cs_basic *basic = &cs_basics[index];
    if (basic->family == CS_FAMILY_PAIR) {
        int64_t second = basic->second_offset ? basic->second_offset : decode(state, basic->first).part.size;
        return decode_members(state, 2, (int64_t[]){1, 1}, (int64_t[]){0, second},
                              (MPI_Datatype[]){basic->first, basic->second});
    }
    if (!state->basics[index])
        state->basics[index] = cs_sequence_basic(&state->signature, index, size).sequence;
    return (shape){{0, size, 0}, {state->basics[index], state->basics[index] != 0}, 0};
}

/* The four indexed constructors: one length for all blocks or one each, then the displacements. */
static cs_part place_indexed(cs_arena *arena, const int64_t *values, bool one_length, int64_t unit,
                             const shape *element)
{
    int64_t count = values[0];
    const int64_t *lengths = values + 1;
    const int64_t *displacements = lengths + (one_length ? 1 : count);
    cs_part_list parts = {0};
    cs_part block = {0};
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || (!one_length && lengths[i] != lengths[i - 1]))
            block = cs_build_loop(arena, element->part, lengths[i], element->extent);
        if (block.size)
            cs_build_append(arena, &parts,
                            cs_build_shift(arena, block, cs_arena_multiply(arena, displacements[i], unit)));
    }
    return cs_build_list(arena, &parts);
}

static cs_part place_vector(cs_arena *arena, const int64_t *values, int64_t unit, const shape *element)
{
    int64_t stride = values[0] > 1 ? cs_arena_multiply(arena, values[2], unit) : 0;
    return cs_build_loop(arena, cs_build_loop(arena, element->part, values[1], element->extent), values[0],
                         stride);
}

/* Where a constructor of one type puts its elements. */
static cs_part place(cs_arena *arena, const cs_contents *contents, const shape *element)
{
    const int64_t *values = contents->values;
    switch (contents->combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        return element->part;
    case MPI_COMBINER_CONTIGUOUS:
        return cs_build_loop(arena, element->part, values[0], element->extent);
    case MPI_COMBINER_VECTOR:
        return place_vector(arena, values, element->extent, element);
    case MPI_COMBINER_HVECTOR:
        return place_vector(arena, values, 1, element);
    case MPI_COMBINER_INDEXED:
        return place_indexed(arena, values, false, element->extent, element);
    case MPI_COMBINER_HINDEXED:
        return place_indexed(arena, values, false, 1, element);
    case MPI_COMBINER_INDEXED_BLOCK:
        return place_indexed(arena, values, true, element->extent, element);
    case MPI_COMBINER_HINDEXED_BLOCK:
        return place_indexed(arena, values, true, 1, element);
    case MPI_COMBINER_SUBARRAY:
        return cs_build_subarray(arena, values, element->part, element->extent);
    case MPI_COMBINER_DARRAY:
        return cs_build_darray(arena, values, element->part, element->extent);
    default:
        arena->failed = true;
        return (cs_part){0};
    }
}

static shape decode_contents(decoder *state, MPI_Datatype handle, const cs_contents *contents, int64_t size)
{
    const int64_t *values = contents->values;
    switch (contents->combiner) {
    case MPI_COMBINER_NAMED:
        return decode_named(state, handle, size);
    case MPI_COMBINER_F90_INTEGER:
        return (shape){{0, size, 0}, cs_sequence_basic(&state->signature, CS_BASIC_F90_INTEGER, size), 0};
    case MPI_COMBINER_F90_REAL:
        return (shape){{0, size, 0}, cs_sequence_basic(&state->signature, CS_BASIC_F90_REAL, size), 0};
    case MPI_COMBINER_F90_COMPLEX:
        return (shape){{0, size, 0}, cs_sequence_basic(&state->signature, CS_BASIC_F90_COMPLEX, size), 0};
    case MPI_COMBINER_STRUCT:
        return decode_members(state, values[0], values + 1, values + 1 + values[0], contents->types);
    default:
        break;
    }
    if (contents->type_count != 1)
        return give_up(state);
    shape element = decode(state, contents->types[0]);
    if (element.part.size == 0)
        return give_up(state);
    return (shape){place(&state->layout, contents, &element),
                   cs_sequence_repeat(&state->signature, element.signature, size / element.part.size), 0};
}

static shape decode(decoder *state, MPI_Datatype handle)
{
    MPI_Count size = 0;
    MPI_Count lower = 0;
    MPI_Count extent = 0;
    if (state->depth > CS_NESTING_LIMIT || PMPI_Type_size_x(handle, &size) != MPI_SUCCESS ||
        PMPI_Type_get_extent_x(handle, &lower, &extent) != MPI_SUCCESS || size < 0)
        return give_up(state);
    if (size == 0) /* MPI_LB and MPI_UB too: all that they do is in their parent's extent */
        return (shape){.extent = extent};

    cs_contents contents;
    if (!cs_contents_read(handle, &contents))
        return give_up(state);
    state->depth++;
    shape whole = decode_contents(state, handle, &contents, size);
    state->depth--;
    cs_contents_free(&contents);
    whole.extent = extent;
    return whole.part.size == size ? whole : give_up(state);
}

static void summarise(cs_type *type)
{
    const cs_layout *layout = type->layout;
    cs_outline outline = cs_part_outline(layout, layout->root);
    type->size = layout->root.size;
    type->extent = layout->extent;
    type->true_lower = layout->root.offset + outline.lower;
    type->true_extent = outline.upper - outline.lower;
    if (!layout->root.node && (type->extent == type->size || type->size == 0))
        type->flags |= CS_TYPE_DENSE;
    if (cs_handle_is_predefined(type->handle))
        type->flags |= CS_TYPE_PREDEFINED;
    if (type->size == 0)
        return;

    const cs_sequence *root = cs_sequence_at(type->signature, type->signature->root);
    type->exact = root->exact;
    type->representation = root->representation;
    type->flags |= (unsigned)root->flags;
    if ((type->flags & CS_TYPE_PREDEFINED) && root->count == 0 && root->size == type->size)
        type->number = (int)cs_basic_number((int)root->basic, root->size);
}

bool cs_type_decode(MPI_Datatype handle, cs_type *type)
{
    decoder state = {0};
    cs_build_start(&state.layout);
    cs_sequence_start(&state.signature);
    shape whole = decode(&state, handle);
    *type = (cs_type){.handle = handle,
                      .layout = cs_build_finish(&state.layout, whole.part, whole.extent),
                      .signature = cs_sequence_finish(&state.signature, whole.signature)};
    if (!type->layout || !type->signature) {
        cs_type_discard(type);
        return false;
    }
    summarise(type);
    return true;
}

void cs_type_discard(const cs_type *type)
{
    free((void *)type->layout);
    free((void *)type->signature);
}
