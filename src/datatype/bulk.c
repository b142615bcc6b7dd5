#include "datatype/bulk.h"

#include <unistd.h>

#include "base/number.h"
#include "datatype/processor.h"

int64_t cs_cache_bytes = 32 * (int64_t)CS_MIB;

enum { PAGE = 4096, SLOW_DISTANCES = 32 };

static bool avoids_memcpy;

#ifdef __x86_64__
#include <immintrin.h>

/* Whole lines of `to` in the loop, and the ragged ends by copies that overlap them. */
CS_FOR_AVX2 static inline __attribute__((always_inline)) void copy_lines(char *to, const char *from,
                                                                         int64_t bytes, bool past_cache)
{
    if ((uintptr_t)to % CS_CACHE_LINE)
        memcpy(to, from, CS_CACHE_LINE);
#pragma GCC unroll 2
    for (int64_t at = (int64_t)(-(uintptr_t)to % CS_CACHE_LINE); at + CS_CACHE_LINE <= bytes;
         at += CS_CACHE_LINE) {
        const __m256i *source = (const __m256i *)(from + at);
        __m256i *target = (__m256i *)(to + at);
        const __m256i low = _mm256_loadu_si256(source), high = _mm256_loadu_si256(source + 1);
        if (past_cache) {
            _mm256_stream_si256(target, low);
            _mm256_stream_si256(target + 1, high);
        } else {
            _mm256_store_si256(target, low);
            _mm256_store_si256(target + 1, high);
        }
    }
    if ((uintptr_t)(to + bytes) % CS_CACHE_LINE)
        memcpy(to + bytes - CS_CACHE_LINE, from + bytes - CS_CACHE_LINE, CS_CACHE_LINE);
}

CS_FOR_AVX2 static void copy_cached(char *to, const char *from, int64_t bytes)
{
    copy_lines(to, from, bytes, false);
}

CS_FOR_AVX2 static void copy_streaming(char *to, const char *from, int64_t bytes)
{
    copy_lines(to, from, bytes, true);
    _mm_sfence();
}
#endif

void cs_bulk_start(void)
{
#ifdef __x86_64__
    avoids_memcpy = __builtin_cpu_is("amd");
#endif
    const long cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
    if (cache > 0)
        cs_cache_bytes = cache;
}

bool cs_kernel_copy_is_slow(const char *to, int64_t offset)
{
    const uintptr_t distance = ((uintptr_t)to - (uintptr_t)offset) % PAGE;
    return avoids_memcpy && distance > 0 && distance < SLOW_DISTANCES;
}

void cs_copy_bulk(char *to, const char *from, int64_t bytes)
{
#ifdef __x86_64__
    if (avoids_memcpy && cs_vectors_in_use >= CS_VECTORS_AVX2) {
        copy_cached(to, from, bytes);
        return;
    }
#endif
    memcpy(to, from, (size_t)bytes);
}

void cs_copy_past_cache(char *to, const char *from, int64_t bytes)
{
#ifdef __x86_64__
    if (bytes >= CS_BULK_BYTES && cs_vectors_in_use >= CS_VECTORS_AVX2) {
        copy_streaming(to, from, bytes);
        return;
    }
#endif
    cs_copy(to, from, bytes);
}
