#include "datatype/transpose.h"

#include <stdlib.h>

#include "base/number.h"
#include "datatype/processor.h"

enum {
    NARROW_BAND = 16, /* cells; with a stride that is a power of two, few lines stay in a cache set */
    WIDE_BAND = 1024,
    PAGE = 4096,
    FEW_LINES = 4 * CS_CACHE_LINE,
    ROWS_AHEAD = 16,
};

/* For any width and strides. Bands across the shorter axis keep both sides' lines in use. */
static void copy_in_bands(char *to, const char *from, int64_t width, cs_axis inner, cs_axis outer)
{
    for (int64_t done = 0; done < inner.count; done += NARROW_BAND)
        cs_copy_grid(to + done * inner.to, from + done * inner.from, width,
                     &(cs_axis){cs_min(NARROW_BAND, inner.count - done), inner.to, inner.from}, &outer);
}

#ifdef __x86_64__
#include <immintrin.h>

/* Squares of cells are transposed in registers. Shuffles move bits, whatever numbers they may be. */
CS_FOR_AVX2 static CS_INLINE __m256i load_halves(const char *low, int64_t distance)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128((const void *)low)),
                                   _mm_loadu_si128((const void *)(low + distance)), 1);
}

CS_FOR_AVX2 static CS_INLINE void store(char *to, __m256i value)
{
    _mm256_storeu_si256((void *)to, value);
}

CS_FOR_AVX2 static CS_INLINE void square_of_4_bytes(char *to, int64_t to_pitch, const char *from,
                                                    int64_t from_pitch)
{
#pragma GCC unroll 2
    for (int row = 0; row < 8; row += 4, to += 4 * to_pitch, from += 16) {
        __m256i a = load_halves(from, 4 * from_pitch);
        __m256i b = load_halves(from + from_pitch, 4 * from_pitch);
        __m256i c = load_halves(from + 2 * from_pitch, 4 * from_pitch);
        __m256i d = load_halves(from + 3 * from_pitch, 4 * from_pitch);
        __m256i low[] = {_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d)};
        __m256i high[] = {_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d)};
        store(to, _mm256_unpacklo_epi64(low[0], low[1]));
        store(to + to_pitch, _mm256_unpackhi_epi64(low[0], low[1]));
        store(to + 2 * to_pitch, _mm256_unpacklo_epi64(high[0], high[1]));
        store(to + 3 * to_pitch, _mm256_unpackhi_epi64(high[0], high[1]));
    }
}

CS_FOR_AVX2 static CS_INLINE void square_of_8_bytes(char *to, int64_t to_pitch, const char *from,
                                                    int64_t from_pitch)
{
#pragma GCC unroll 4
    for (int row = 0; row < 8; row += 2, to += 2 * to_pitch, from += 16) {
        __m256i a = load_halves(from, 2 * from_pitch);
        __m256i b = load_halves(from + from_pitch, 2 * from_pitch);
        __m256i c = load_halves(from + 4 * from_pitch, 2 * from_pitch);
        __m256i d = load_halves(from + 5 * from_pitch, 2 * from_pitch);
        store(to, _mm256_unpacklo_epi64(a, b));
        store(to + 32, _mm256_unpacklo_epi64(c, d));
        store(to + to_pitch, _mm256_unpackhi_epi64(a, b));
        store(to + to_pitch + 32, _mm256_unpackhi_epi64(c, d));
    }
}

CS_FOR_AVX2 static CS_INLINE void square_of_16_bytes(char *to, int64_t to_pitch, const char *from,
                                                     int64_t from_pitch)
{
#pragma GCC unroll 4
    for (int row = 0; row < 4; row++, to += to_pitch, from += 16) {
        store(to, load_halves(from, from_pitch));
        store(to + 32, load_halves(from + 2 * from_pitch, from_pitch));
    }
}

static inline int64_t side_of_square(int64_t width)
{
    return width == 16 ? 4 : 8;
}

/* A narrow strip down a large matrix has each row in another page, where no hardware prefetcher follows. */
CS_FOR_AVX2 static CS_INLINE void prefetch_rows(const char *first, int64_t pitch, int64_t rows, int64_t bytes)
{
    for (int64_t row = ROWS_AHEAD; row < ROWS_AHEAD + rows; row++)
        for (int64_t at = 0; at < bytes + CS_CACHE_LINE - 1; at += CS_CACHE_LINE)
            __builtin_prefetch(cs_address(first, row * pitch + cs_min(at, bytes - 1)), 0, 2);
}

/* Both counts are at least a square's side. The last square of an axis overlaps the one before. */
CS_FOR_AVX2 static CS_INLINE void sweep(char *to, const char *from, int64_t width, cs_axis inner,
                                        cs_axis outer)
{
    int64_t side = side_of_square(width);
    bool writes_rows = inner.to == width;
    int64_t to_pitch = writes_rows ? outer.to : inner.to;
    int64_t from_pitch = writes_rows ? inner.from : outer.from;
    int64_t pitch = writes_rows ? to_pitch : from_pitch;
    bool prefetching = inner.count * width <= FEW_LINES && llabs(pitch) >= PAGE;
    for (int64_t row = 0; row < outer.count; row += side) {
        char *into = to + cs_min(row, outer.count - side) * outer.to;
        const char *out_of = from + cs_min(row, outer.count - side) * outer.from;
        if (prefetching)
            prefetch_rows(writes_rows ? into : out_of, pitch, side, inner.count * width);
        for (int64_t cell = 0; cell < inner.count; cell += side) {
            int64_t at = cs_min(cell, inner.count - side);
            if (width == 4)
                square_of_4_bytes(into + at * inner.to, to_pitch, out_of + at * inner.from, from_pitch);
            else if (width == 8)
                square_of_8_bytes(into + at * inner.to, to_pitch, out_of + at * inner.from, from_pitch);
            else
                square_of_16_bytes(into + at * inner.to, to_pitch, out_of + at * inner.from, from_pitch);
        }
    }
}

CS_FOR_AVX2 static void copy_in_squares(char *to, const char *from, int64_t width, cs_axis inner,
                                        cs_axis outer)
{
    for (int64_t left = inner.count; left > 0; left -= inner.count) {
        inner.count = left < 2 * WIDE_BAND ? left : WIDE_BAND;
        if (width == 4)
            sweep(to, from, 4, inner, outer);
        else if (width == 8)
            sweep(to, from, 8, inner, outer);
        else
            sweep(to, from, 16, inner, outer);
        to = cs_address(to, inner.count * inner.to);
        from = cs_address(from, inner.count * inner.from);
    }
}

static bool suits_squares(int64_t width, cs_axis write, cs_axis read)
{
    return cs_vectors_in_use >= CS_VECTORS_AVX2 && (width == 4 || width == 8 || width == 16) &&
           write.to == width && read.from == width && read.to != width &&
           cs_min(write.count, read.count) >= side_of_square(width);
}
#endif

void cs_copy_transposed(char *to, const char *from, int64_t width, cs_axis write, cs_axis read)
{
    cs_axis shorter = read.count < write.count ? read : write;
    cs_axis longer = read.count < write.count ? write : read;
#ifdef __x86_64__
    if (suits_squares(width, write, read)) {
        copy_in_squares(to, from, width, shorter, longer);
        return;
    }
#endif
    copy_in_bands(to, from, width, shorter, longer);
}
