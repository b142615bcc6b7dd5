/* Compares two signatures by descending into whichever has the longer period. Two periodic segments need
 * comparing only up to their common period, and not at all where their checksums are equal. */
#include "datatype/signature.h"

#include <float.h>

#include "base/number.h"
#include "datatype/basic.h"
#include "datatype/sequence.h"

/* A sequence repeated without end, of which one repetition starts at `byte` of the whole signature. */
typedef struct {
    const cs_signature *signature;
    const cs_sequence *sequence;
    int64_t byte, element;
} segment;

typedef struct {
    cs_parting parting;
    int64_t steps_left;
} comparison;

const void *cs_signature_of(const cs_type *type, size_t *size)
{
    *size = (size_t)type->signature->bytes;
    return type->signature;
}

/* Moves the segment's start to the repetition that holds `byte`. */
static void advance(segment *side, int64_t byte)
{
    int64_t repetitions = (byte - side->byte) / side->sequence->size;
    side->byte += repetitions * side->sequence->size;
    side->element += repetitions * side->sequence->elements;
}

/* The term of a sequence that holds `byte`, and where it ends. */
static segment descend(segment side, int64_t byte, int64_t *end)
{
    advance(&side, byte);
    const cs_term *term = cs_sequence_terms(side.sequence);
    for (int64_t left = side.sequence->count; left > 1; left -= left / 2)
        term += term[left / 2].byte <= byte - side.byte ? left / 2 : 0;
    segment inner = {side.signature, cs_sequence_at(side.signature, term->repeat.sequence),
                     side.byte + term->byte, side.element + term->element};
    if (__builtin_add_overflow(inner.byte, term->repeat.times * inner.sequence->size, end))
        *end = INT64_MAX;
    return inner;
}

bool cs_is_padding(const cs_type *type, int64_t byte)
{
    enum { USED_BYTES = LDBL_MANT_DIG == 64 ? 10 : sizeof(long double) };
    segment at = {type->signature, cs_sequence_at(type->signature, type->signature->root), 0, 0};
    for (int64_t end; at.sequence->count;)
        at = descend(at, byte, &end);
    const cs_storage storage = cs_basic_storage((int)at.sequence->basic, at.sequence->size);
    return storage.family == CS_FAMILY_LONG_DOUBLE && (byte - at.byte) % storage.size >= USED_BYTES;
}

static int64_t common_period(int64_t a, int64_t b)
{
    int64_t period = 0;
    return __builtin_mul_overflow(a / cs_common_divisor(a, b), b, &period) ? INT64_MAX : period;
}

static bool is_basic(const segment *side, int64_t flag)
{
    return side->sequence->count == 0 && (side->sequence->flags & flag);
}

/* The worst that two segments can show, as far as is known without descending. */
static cs_likeness worst_case(const segment *first, const segment *second)
{
    const cs_sequence *a = first->sequence;
    const cs_sequence *b = second->sequence;
    bool aligned = first->byte == second->byte;
    if (is_basic(first, CS_TYPE_HAS_PACKED) || is_basic(second, CS_TYPE_HAS_PACKED) ||
        (aligned && a->exact == b->exact))
        return CS_SIGNATURES_MATCH;
    if (is_basic(first, CS_TYPE_HAS_BYTE) || is_basic(second, CS_TYPE_HAS_BYTE))
        return CS_SIGNATURES_ALIAS;
    if (!aligned && a->count == 0 && b->count == 0) /* a value may meet the second half of a complex one */
        aligned = (first->byte - second->byte) % cs_basic_storage((int)a->basic, a->size).size == 0;
    return aligned && a->representation == b->representation ? CS_SIGNATURES_ALIAS : CS_SIGNATURES_DIFFER;
}

static bool is_over(const comparison *state)
{
    return state->parting.likeness == CS_SIGNATURES_DIFFER || state->steps_left < 0;
}

static void compare(comparison *state, segment first, segment second, int64_t from, int64_t to)
{
    state->steps_left--;
    advance(&first, from);
    advance(&second, from);
    const cs_sequence *a = first.sequence;
    const cs_sequence *b = second.sequence;
    cs_likeness worst = worst_case(&first, &second);
    if (worst <= state->parting.likeness)
        return;
    if (a->count == 0 && b->count == 0) {
        state->parting =
            (cs_parting){worst, from, first.element, cs_basics[a->basic].name, cs_basics[b->basic].name};
        return;
    }

    to = from + cs_min(to - from, common_period(a->size, b->size));
    bool into_first = a->count && (b->count == 0 || a->size >= b->size);
    for (int64_t end = 0; from < to && !is_over(state) && state->parting.likeness < worst; from = end) {
        segment inner = descend(into_first ? first : second, from, &end);
        compare(state, into_first ? inner : first, into_first ? second : inner, from, cs_min(end, to));
    }
}

/* Past the budget. Unequal checksums show a difference only if the bytes cover enough of both periods. */
static cs_likeness likeness_by_checksums(const cs_sequence *a, const cs_sequence *b, int64_t bytes)
{
    int64_t flags = a->flags | b->flags;
    bool covered = (bytes % a->size == 0 && bytes % b->size == 0) || bytes - a->size >= b->size;
    if (!covered || (flags & CS_TYPE_HAS_PACKED) || a->exact == b->exact)
        return CS_SIGNATURES_MATCH;
    return (flags & CS_TYPE_HAS_BYTE) || a->representation == b->representation ? CS_SIGNATURES_ALIAS
                                                                                : CS_SIGNATURES_DIFFER;
}

cs_parting cs_signatures_compare(const void *first, const void *second, int64_t bytes)
{
    const cs_signature *one = first;
    const cs_signature *other = second;
    comparison state = {.steps_left = CS_SIGNATURE_STEPS};
    if (bytes <= 0 || !one->root || !other->root)
        return state.parting;
    const cs_sequence *a = cs_sequence_at(one, one->root);
    const cs_sequence *b = cs_sequence_at(other, other->root);
    compare(&state, (segment){one, a, 0, 0}, (segment){other, b, 0, 0}, 0, bytes);
    if (state.steps_left < 0) {
        cs_likeness likeness = likeness_by_checksums(a, b, bytes);
        if (likeness > state.parting.likeness)
            return (cs_parting){.likeness = likeness};
    }
    return state.parting;
}
