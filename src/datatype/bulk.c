#include "datatype/bulk.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "datatype/processor.h"

int64_t cs_cache_bytes = 32 * (int64_t)CS_MIB;

enum { PAGE = 4096, SLOW_DISTANCES = 32 };

static bool avoids_memcpy;

#ifdef __x86_64__
#include <immintrin.h>

typedef struct {
    __m256i low, high;
} line;

CS_FOR_AVX2 static CS_INLINE line load_line(const char *from)
{
    return (line){_mm256_loadu_si256((const void *)from), _mm256_loadu_si256((const void *)(from + 32))};
}

CS_FOR_AVX2 static CS_INLINE void store_line(char *to, line value, bool past_cache)
{
    if (past_cache) {
        _mm256_stream_si256((void *)to, value.low);
        _mm256_stream_si256((void *)(to + 32), value.high);
    } else {
        _mm256_store_si256((void *)to, value.low);
        _mm256_store_si256((void *)(to + 32), value.high);
    }
}

/* Whole lines of `to` in the loop, and the ragged ends by copies that overlap them. Loads run a line ahead,
 * or one would wait for a store that merely has the same place in its page. */
CS_FOR_AVX2 static CS_INLINE void copy_lines(char *to, const char *from, int64_t bytes, bool past_cache)
{
    int64_t at = (int64_t)(-(uintptr_t)to % CS_CACHE_LINE);
    if (at)
        memcpy(to, from, CS_CACHE_LINE);
    line held = load_line(from + at);
#pragma GCC unroll 2
    for (; at + 2 * (int64_t)CS_CACHE_LINE <= bytes; at += CS_CACHE_LINE) {
        const line next = load_line(from + at + CS_CACHE_LINE);
        store_line(to + at, held, past_cache);
        held = next;
    }
    store_line(to + at, held, past_cache);
    if (at + CS_CACHE_LINE < bytes)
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

/* So short a part is stored while the loads for the next are under way. `to` and `bytes` are whole lines. */
CS_FOR_AVX2 static void make_streaming(char *to, int64_t offset, int64_t end, cs_maker *make,
                                       const void *context)
{
    alignas(CS_CACHE_LINE) char part[8 * CS_CACHE_LINE];
    for (; offset < end; offset += (int64_t)sizeof part) {
        const int64_t bytes = cs_min(sizeof part, end - offset);
        make(context, part, offset, bytes);
        for (int64_t at = 0; at < bytes; at += CS_CACHE_LINE)
            store_line(to + offset + at, load_line(part + at), true);
    }
    _mm_sfence();
}
#endif

/* The kernel gives one core's cache, as "32768K". On EPYC, sysconf adds up those of all chiplets. */
static void read_cache_size(void)
{
    FILE *file = fopen("/sys/devices/system/cpu/cpu0/cache/index3/size", "re");
    if (!file)
        return;
    char text[32];
    if (fgets(text, sizeof text, file))
        cs_cache_bytes = strtoll(text, NULL, 10) * CS_KIB;
    fclose(file);
}

void cs_bulk_start(void)
{
#ifdef __x86_64__
    avoids_memcpy = __builtin_cpu_is("amd");
#endif
    read_cache_size();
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

void cs_make_past_cache(char *to, int64_t bytes, int64_t size, cs_maker *make, const void *context)
{
    int64_t done = 0;
#ifdef __x86_64__
    const int64_t head = (int64_t)(-(uintptr_t)to % CS_CACHE_LINE);
    if (bytes >= CS_BULK_BYTES && head % size == 0 && cs_vectors_in_use >= CS_VECTORS_AVX2) {
        done = bytes - (bytes - head) % CS_CACHE_LINE;
        make(context, to, 0, head);
        make_streaming(to, head, done, make, context);
    }
#endif
    (void)size;
    make(context, to + done, done, bytes - done);
}
