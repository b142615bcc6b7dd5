/* Large buffers. Each rank has one array of words, and every call works within it. */
#include <stdint.h>
#include <sys/mman.h>

#include "resources/resources.h"

#define RANK rank_in(MPI_COMM_WORLD)

/* A little over 2 GiB. */
enum { MEBI_WORDS = (1 << 20) / 8, HUGE_WORDS = 2050 * MEBI_WORDS };

/* Word i of a run is `first + step * i`: cheap to write and to verify, and different at every place. */
typedef struct {
    uint64_t first, step;
} series;

static series series_of(int rank, size_t from)
{
    uint64_t step = 2 * (uint64_t)rank + 3;
    return (series){(uint64_t)rank + step * from, step};
}

static series sum_of_series(int ranks, size_t from)
{
    series sum = {0, 0};
    for (int rank = 0; rank < ranks; rank++) {
        sum.first += series_of(rank, from).first;
        sum.step += series_of(rank, from).step;
    }
    return sum;
}

static void fill(uint64_t *words, size_t count)
{
    series own = series_of(RANK, 0);
    for (size_t i = 0; i < count; i++)
        words[i] = own.first + own.step * i;
}

static void expect_series(const uint64_t *words, size_t count, series expected)
{
    for (size_t i = 0; i < count; i++)
        if (words[i] != expected.first + expected.step * i)
            fail("word %zu of %zu is wrong", i, count);
}

static uint64_t *new_words(size_t count)
{
    uint64_t *words = mmap(NULL, count * 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(words != MAP_FAILED);
    madvise(words, count * 8, MADV_HUGEPAGE);
    fill(words, count);
    return words;
}

static MPI_Datatype run_of(int words)
{
    MPI_Datatype type;
    MPI_Type_contiguous(words, MPI_UINT64_T, &type);
    MPI_Type_commit(&type);
    return type;
}

/* On 2 ranks. */
void block_past_2_gib(void)
{
    const int rank = RANK, zeros[2] = {0, 0}, to_other[2] = {rank * HUGE_WORDS, (1 - rank) * HUGE_WORDS};
    uint64_t *words = new_words(HUGE_WORDS), unused = 0;
    set_context("Alltoallv in place");
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, words, to_other, zeros, MPI_UINT64_T,
                  MPI_COMM_WORLD);
    expect_series(words, HUGE_WORDS, series_of(1 - rank, 0));

    set_context("Reduce_scatter in place");
    MPI_Reduce_scatter(MPI_IN_PLACE, words, (int[]){1, HUGE_WORDS - 1}, MPI_UINT64_T, MPI_SUM,
                       MPI_COMM_WORLD);
    expect_series(words, rank ? HUGE_WORDS - 1 : 1, sum_of_series(2, (size_t)rank));

    set_context("Alltoallw of one element, from rank 1 to rank 0");
    MPI_Datatype all = run_of(HUGE_WORDS - 1), types[2] = {all, all};
    MPI_Alltoallw(rank ? words : &unused, (int[]){rank, 0}, zeros, types, rank ? &unused : words,
                  (int[]){0, 1 - rank}, zeros, types, MPI_COMM_WORLD);
    expect_series(words, HUGE_WORDS - 1, sum_of_series(2, 1));

    set_context("Scatterv, from rank 0 to rank 1");
    MPI_Scatterv(words, (int[]){0, HUGE_WORDS - 2}, (int[]){0, 1}, MPI_UINT64_T, rank ? words : &unused,
                 rank * (HUGE_WORDS - 2), MPI_UINT64_T, 0, MPI_COMM_WORLD);
    expect_series(words, HUGE_WORDS - 2, sum_of_series(2, 1 + (size_t)rank));
    MPI_Type_free(&all);
    munmap(words, HUGE_WORDS * sizeof *words);
}

/* The calls in place that `kinds` lists, with `count` elements of `element_words` in each block. */
static void calls_in_place(const call_kind *kinds, int calls, int count, int element_words)
{
    const int rank = RANK, ranks = size_of(MPI_COMM_WORLD);
    const size_t block = (size_t)count * (size_t)element_words, total = block * (size_t)ranks;
    MPI_Datatype element = run_of(element_words), types[MAX_RANKS];
    int counts[MAX_RANKS], places[MAX_RANKS], bytes[MAX_RANKS], block_counts[MAX_RANKS];
    for (int peer = 0; peer < ranks; peer++) {
        types[peer] = element;
        counts[peer] = count;
        places[peer] = peer * count;
        bytes[peer] = (int)((size_t)peer * block * 8);
        block_counts[peer] = (int)block;
    }
    uint64_t *words = new_words(total);
    long long before = peak_bytes();
    for (const call_kind *kind = kinds; kind < kinds + calls; kind++) {
        set_context("call kind %d in place", *kind);
        if (kind != kinds)
            fill(words, total);
        if (*kind == ALLTOALL)
            MPI_Alltoall(MPI_IN_PLACE, 0, element, words, count, element, MPI_COMM_WORLD);
        else if (*kind == ALLTOALLV)
            MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, element, words, counts, places, element, MPI_COMM_WORLD);
        else if (*kind == ALLTOALLW)
            MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, words, counts, bytes, types, MPI_COMM_WORLD);
        else if (*kind == SCATTER)
            MPI_Scatter(words, count, element, rank ? words : MPI_IN_PLACE, count, element, 0,
                        MPI_COMM_WORLD);
        else if (*kind == REDUCE_SCATTER)
            MPI_Reduce_scatter(MPI_IN_PLACE, words, block_counts, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
        else
            MPI_Reduce_scatter_block(MPI_IN_PLACE, words, (int)block, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);

        size_t mine = (size_t)rank * block;
        expect_series(words, block, *kind < REDUCE_SCATTER ? series_of(0, mine) : sum_of_series(ranks, mine));
        for (int peer = 1; peer < ranks; peer++) {
            size_t at = (size_t)peer * block;
            expect_series(words + at, block, *kind < SCATTER ? series_of(peer, mine) : series_of(rank, at));
        }
    }
    print_largest("scratch", peak_bytes() - before);
    MPI_Type_free(&element);
    munmap(words, total * 8);
}

/* On 2 ranks. */
void total_past_2_gib(void)
{
    const call_kind kinds[] = {ALLTOALL, SCATTER, REDUCE_SCATTER_BLOCK};
    calls_in_place(kinds, LENGTH(kinds), HUGE_WORDS / 2 / MEBI_WORDS, MEBI_WORDS);
}

/* Blocks of one element of 64 MiB. */
void large_in_place(void)
{
    const call_kind kinds[] = {ALLTOALL, ALLTOALLV, ALLTOALLW, SCATTER, REDUCE_SCATTER, REDUCE_SCATTER_BLOCK};
    calls_in_place(kinds, LENGTH(kinds), 1, 64 * MEBI_WORDS);
}
