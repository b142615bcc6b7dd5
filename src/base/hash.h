/* 64-bit hashing that gives the same value on every rank and in every run. */
#ifndef CS_BASE_HASH_H
#define CS_BASE_HASH_H

#include <stdint.h>

/* 2^64 over the golden ratio: a product with it spreads close keys over its high bits. */
#define CS_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

/* A bijection in which every input bit reaches every output bit (the constants are SplitMix64's). */
static inline uint64_t cs_scramble(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

/* Mixes `value` into `hash`. Order matters. */
static inline uint64_t cs_mix(uint64_t hash, uint64_t value)
{
    return cs_scramble((hash + 1) * CS_GOLDEN + value);
}

static inline uint64_t cs_hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = cs_mix(hash, (unsigned char)*text);
    return hash;
}

#endif
