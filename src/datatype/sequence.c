#include "datatype/sequence.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/number.h"
#include "datatype/basic.h"

static const uint64_t PRIME = (UINT64_C(1) << 61) - 1;
static const uint64_t ROOT = 0x1b873593cc9e2d56U;
static const cs_repeat NOTHING = {0, 0};

static uint64_t add(uint64_t a, uint64_t b)
{
    return a + b >= PRIME ? a + b - PRIME : a + b;
}

static uint64_t multiply(uint64_t a, uint64_t b)
{
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return add((uint64_t)product & PRIME, (uint64_t)(product >> 61));
}

static uint64_t power(uint64_t base, uint64_t exponent)
{
    uint64_t result = 1;
    for (; exponent; exponent >>= 1, base = multiply(base, base))
        if (exponent & 1)
            result = multiply(result, base);
    return result;
}

/* 1 / (x^bytes - 1), by Fermat's little theorem. That takes most of the time of decoding a simple type, so it
 * is kept for the sizes of basic types and records. */
static uint64_t normaliser(int64_t bytes)
{
    static _Atomic uint64_t kept[256];
    const bool is_small = bytes < (int64_t)CS_LENGTH(kept);
    uint64_t value = is_small ? kept[bytes] : 0;
    if (value)
        return value;
    value = power(power(ROOT, (uint64_t)bytes) - 1, PRIME - 2);
    if (is_small)
        kept[bytes] = value;
    return value;
}

static uint64_t checksum_of_value(uint64_t kind, int64_t size)
{
    return multiply(cs_mix(kind, (uint64_t)size) % (PRIME - 1) + 1, normaliser(size));
}

void cs_sequence_start(cs_arena *arena)
{
    cs_arena_append(arena, sizeof(cs_signature));
}

cs_repeat cs_sequence_basic(cs_arena *arena, int basic, int64_t size)
{
    cs_sequence *sequence = cs_arena_append(arena, sizeof *sequence);
    if (!sequence)
        return NOTHING;
    cs_storage storage = cs_basic_storage(basic, size);
    *sequence = (cs_sequence){.size = size,
                              .elements = 1,
                              .exact = checksum_of_value(cs_hash_text(cs_basics[basic].name), size),
                              .representation = checksum_of_value(storage.family, storage.size),
                              .flags = (storage.family == CS_FAMILY_BYTE ? CS_TYPE_HAS_BYTE : 0) |
                                       (storage.family == CS_FAMILY_PACKED ? CS_TYPE_HAS_PACKED : 0),
                              .basic = basic};
    return (cs_repeat){cs_arena_share(arena, sequence), 1};
}

cs_repeat cs_sequence_repeat(cs_arena *arena, cs_repeat repeat, int64_t times)
{
    repeat.times = cs_arena_multiply(arena, repeat.times, times);
    return repeat.times > 0 ? repeat : NOTHING;
}

void cs_sequence_append(cs_arena *arena, cs_repeat_list *list, cs_repeat repeat)
{
    if (arena->failed || repeat.times == 0)
        return;
    cs_repeat *last = list->count ? &list->repeats[list->count - 1] : NULL;
    if (last && last->sequence == repeat.sequence) {
        last->times = cs_arena_add(arena, last->times, repeat.times);
        return;
    }
    cs_repeat *repeats = cs_grow(list->repeats, &list->capacity, list->count, sizeof repeat);
    if (!repeats) {
        arena->failed = true;
        return;
    }
    list->repeats = repeats;
    repeats[list->count++] = repeat;
}

static cs_repeat store(cs_arena *arena, const cs_repeat *repeats, int64_t count)
{
    cs_sequence *whole = cs_arena_append(arena, sizeof *whole + (size_t)count * sizeof(cs_term));
    if (!whole)
        return NOTHING;
    whole->count = count;
    cs_term *terms = (cs_term *)(whole + 1);
    uint64_t start = 1; /* x^(the bytes so far) */
    for (int64_t i = 0; i < count; i++) {
        const cs_sequence *each = cs_sequence_at((const cs_signature *)arena->words, repeats[i].sequence);
        terms[i] = (cs_term){repeats[i], whole->size, whole->elements};
        int64_t bytes = cs_arena_multiply(arena, each->size, repeats[i].times);
        whole->size = cs_arena_add(arena, whole->size, bytes);
        if (arena->failed)
            return NOTHING;
        whole->elements += each->elements * repeats[i].times;
        whole->flags |= each->flags;

        uint64_t end = multiply(start, power(ROOT, (uint64_t)bytes));
        uint64_t weight = add(end, PRIME - start);
        whole->exact = add(whole->exact, multiply(each->exact, weight));
        whole->representation = add(whole->representation, multiply(each->representation, weight));
        start = end;
    }
    uint64_t factor = normaliser(whole->size);
    whole->exact = multiply(whole->exact, factor);
    whole->representation = multiply(whole->representation, factor);
    return (cs_repeat){cs_arena_share(arena, whole), 1};
}

cs_repeat cs_sequence_join(cs_arena *arena, cs_repeat_list *list)
{
    cs_repeat whole = NOTHING;
    if (list->count > 0 && !arena->failed)
        whole = list->count == 1 ? list->repeats[0] : store(arena, list->repeats, list->count);
    free(list->repeats);
    *list = (cs_repeat_list){0};
    return whole;
}

cs_signature *cs_sequence_finish(cs_arena *arena, cs_repeat root)
{
    cs_signature *signature = cs_arena_finish(arena);
    if (signature)
        *signature = (cs_signature){arena->length * (int64_t)sizeof(int64_t), root.sequence};
    return signature;
}
